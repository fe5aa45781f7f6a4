levels:
  name: descent
  min_floors: 1
  max_floors: 2
  layouts:
  - rooms
  - cavern
  - maze
  width: 24
  height: 12
  max_rooms: 2
  max_depth: 10
  max_difficulty: 12
  max_experience: 8
  characters:
  - archeologist
  - samurai
  monsters: 0.7
  items: 0.7
  traps: 0.2
  secrets: 0.3
  gates: 0.1
  patience: 60
  favourites: []
teacher:
  name: dr
version: 1
rules: 2
label: null
seed: 0
steps: 1500
budget: played
workers: 1
device: auto
calendar: plain
actions: items
verbs: null
demonstrations: []
checkpoint_every: 1000000
snapshots: 0
student:
  slots: 6
  rollout: 32
  sequence: 16
  minibatch: 96
  epochs: 1
  optimiser: muon
  learning_rate: 0.004
  anneal: true
  gamma: 0.996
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
    width: 4
    memory_size: 4
    message: false
  init: null
reward:
  goal: 1.0
  wounds: 0.0
  death: -0.3
  scout: 0.002
  step: 0.0
  depth: 1.0
  score: 0.0
  gold: 0.0
  experience: 0.5
  armour: 0.15
eval:
  episodes: 3
  suites:
  - unseen
  curve_suite: nethack-val
  curve_points: 0
  curve_episodes: 32
  random: false
