levels:
  name: descent
  min_floors: 5
  max_floors: 8
  layouts:
  - rooms
  - rooms
  - cavern
  width: 76
  height: 21
  max_rooms: 9
  max_depth: 8
  max_difficulty: 6
  max_experience: 4
  characters:
  - valkyrie
  - valkyrie
  - valkyrie
  - valkyrie
  - archeologist
  - random
  monsters: 0.6
  items: 0.8
  traps: 0.15
  secrets: 0.6
  gates: 0.02
  patience: 500
  favourites:
  - dwarf
  - dwarf
  - dwarf
  - dwarf
  - gnome
  - gnome
  - gnome
  - gnome lord
  - gnome lord
  - gnomish wizard
  - hobbit
  - hill orc
  - giant bat
  - rothe
  - floating eye
  - giant ant
  - jackal
  - newt
  - goblin
  - pick-axe
  - dwarvish mattock
  - wand of digging
  - orcish helm
  - dwarvish iron helm
  - iron shoes
  - low boots
  - dwarvish cloak
  - leather gloves
  - ring mail
  - leather armor
  - scale mail
  - banded mail
  - elven mithril-coat
  - food ration
  - food ration
  - potion of healing
  - potion of extra healing
teacher:
  name: dr
version: 1
rules: 2
seed: 0
steps: 24000000
workers: 1
device: auto
calendar: plain
actions: items
verbs: null
demonstrations: []
checkpoint_every: 2000000
snapshots: 5
student:
  slots: 64
  rollout: 64
  sequence: 16
  minibatch: 2048
  epochs: 1
  optimiser: muon
  learning_rate: 0.003
  anneal: true
  gamma: 0.997
  gae_lambda: 0.9
  clip: 0.2
  entropy: 0.004
  log_barrier: 0.0005
  value_weight: 0.5
  max_gradient_norm: 0.5
  lag: 1
  threads: 1
  groups: 1
  precision: float32
  compile: false
  capture: null
  bonus: none
  bonus_weight: 0.1
  bonus_width: 64
  bonus_alpha: 0.5
  bonus_ridge: 0.1
  drift_penalty: 0.0
  backend: auto
  network: small
  network_options:
    width: 192
    memory_size: 96
    message: false
  init: null
reward:
  goal: 1.0
  wounds: -0.5
  death: -0.3
  scout: 0.002
  step: 0.0
  depth: 1.0
  score: 0.0
  gold: 0.0
  experience: 0.5
  armour: 0.15
eval:
  episodes: 0
  suites:
  - nethack-val
  curve_suite: nethack-val
  curve_points: 0
  curve_episodes: 32
  random: false
