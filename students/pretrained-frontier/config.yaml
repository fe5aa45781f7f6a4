levels:
  name: mix
  spaces:
  - name: expedition
    spaces:
    - name: descent
      min_floors: 1
      max_floors: 8
      layouts:
      - rooms
      width: 76
      height: 21
      max_rooms: 9
      max_depth: 10
      max_difficulty: 12
      max_experience: 8
      characters:
      - archeologist
      - barbarian
      - caveman
      - healer
      - knight
      - monk
      - priest
      - ranger
      - rogue
      - samurai
      - tourist
      - valkyrie
      - wizard
      monsters: 0.35
      items: 0.55
      traps: 0.15
      secrets: 0.45
      gates: 0.01
      patience: 500
      favourites: []
      min_rooms: 6
      darkness: 0.1
      monster_kinds:
        random: 1.0
      item_kinds:
        random: 100.0
        wand of digging: 1.0
        pick-axe: 0.5
      trap_kinds:
        random: 1.0
    - name: descent
      min_floors: 1
      max_floors: 8
      layouts:
      - cavern
      width: 76
      height: 21
      max_rooms: 9
      max_depth: 10
      max_difficulty: 12
      max_experience: 8
      characters:
      - archeologist
      - barbarian
      - caveman
      - healer
      - knight
      - monk
      - priest
      - ranger
      - rogue
      - samurai
      - tourist
      - valkyrie
      - wizard
      monsters: 1.1
      items: 0.6
      traps: 0.6
      secrets: 0.3
      gates: 0.01
      patience: 500
      favourites: []
      min_rooms: 6
      darkness: 0.5
      monster_kinds:
        gnome: 7.0
        gnome lord: 2.0
        gnomish wizard: 1.0
        dwarf: 3.0
        hobbit: 1.0
        random: 2.0
      item_kinds:
        random: 100.0
        wand of digging: 1.0
        pick-axe: 0.5
      trap_kinds:
        random: 1.0
    weights:
    - 3.0
    - 2.0
    stay: 0.8
    floors: 24
    characters:
    - val-hum-law-fem
    - val-hum-law-fem
    - val-hum-law-fem
    - random
    - random
    - random
    - random
    - random
    max_steps: 5000
    patience: 1000
  - name: descent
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
    min_rooms: 1
    darkness: 0.25
    monster_kinds: null
    item_kinds: null
    trap_kinds: null
  - name: puzzles
    obstacles:
    - lava
    - water
    - rock
    - door
    - strong door
    - bars
    - traps
    - foe
    items: null
  weights: null
teacher:
  name: frontier
  signal: value_error
  search: 0.4
  sweeps: 8.0
  review: 0.05
  patience: 150.0
  slack: 0.05
  window: 30
  sharpness: 1.5
  plain_weight: 0.9
version: 1
rules: 3
label: null
seed: 0
steps: 100000000
budget: played
workers: 16
device: auto
calendar: plain
actions: items
verbs: null
features: []
demonstrations: []
checkpoint_every: 1000000000
snapshots: 5
student:
  slots: 512
  rollout: 64
  sequence: 16
  minibatch: 4096
  epochs: 1
  optimiser: muon
  learning_rate: 0.0006
  anneal: true
  gamma: 0.9985
  gae_lambda: 0.94
  clip: 0.2
  entropy: 0.003
  log_barrier: 0.0008
  value_weight: 0.5
  max_gradient_norm: 0.5
  lag: 1
  threads: 1
  groups: 2
  precision: bf16
  compile: false
  capture: null
  bonus: none
  bonus_weight: 0.1
  bonus_width: 64
  bonus_alpha: 0.5
  bonus_ridge: 0.1
  drift_penalty: 0.0
  backend: auto
  network: wide
  network_options:
    width: 896
    memory_size: 448
    message: false
    crossings: true
    recurrent_layers: 2
  init: null
reward:
  goal: 2.0
  wounds: 0.0
  death: -0.6
  scout: 0.002
  step: 0.0
  depth: 1.0
  score: 0.0
  gold: 0.0
  experience: 0.8
  armour: 0.3
eval:
  episodes: 0
  suites:
  - nethack-val
  - minihack-skills-val
  curve_suite: nethack-val
  curve_points: 0
  curve_episodes: 32
  random: true
