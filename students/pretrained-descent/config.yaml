levels:
  name: descent
  min_floors: 6
  max_floors: 8
  layouts:
  - rooms
  - cavern
  width: 76
  height: 21
  max_rooms: 9
  max_depth: 8
  max_difficulty: 6
  max_experience: 4
  characters:
  - val-hum-law-fem
  - val-hum-law-fem
  - val-hum-law-fem
  - val-hum-law-fem
  - val-hum-law-fem
  - val-hum-law-fem
  - val-hum-law-fem
  - val-hum-law-fem
  - archeologist
  - random
  monsters: 0.8
  items: 0.5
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
  - gnome
  - gnome
  - gnome
  - gnome lord
  - gnome lord
  - gnome lord
  - gnomish wizard
  - hobbit
  - hill orc
  - giant bat
  - rothe
  - floating eye
  - giant ant
  - killer bee
  - giant spider
  - Woodland-elf
  - pony
  - little dog
  - werejackal
  - jackal
  - newt
  - pick-axe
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
  - food ration
  - food ration
  - potion of healing
teacher:
  name: dr
version: 1
rules: 2
seed: 3
steps: 24000000
workers: 2
device: auto
calendar: plain
actions: items
verbs: null
demonstrations: []
checkpoint_every: 2000000
snapshots: 5
student:
  slots: 128
  rollout: 64
  sequence: 16
  minibatch: 8192
  epochs: 1
  optimiser: muon
  learning_rate: 0.0025
  anneal: true
  gamma: 0.997
  gae_lambda: 0.9
  clip: 0.2
  entropy: 0.002
  log_barrier: 0.0001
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
  backend: torch
  network: small
  network_options:
    width: 192
    memory_size: 96
    message: false
  init: runs/second
reward:
  goal: 2.0
  wounds: 0.0
  death: -0.8
  scout: 0.002
  step: 0.0
  depth: 1.0
  score: 0.0
  gold: 0.0
  experience: 0.5
  armour: 0.25
eval:
  episodes: 0
  suites:
  - nethack
  curve_suite: nethack-val
  curve_points: 0
  curve_episodes: 32
  random: true
