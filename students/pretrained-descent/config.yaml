levels:
  name: descent
  min_floors: 2
  max_floors: 5
  layouts:
  - rooms
  - rooms
  - rooms
  - cavern
  width: 76
  height: 21
  max_rooms: 9
  max_depth: 8
  max_difficulty: 6
  max_experience: 5
  characters:
  - valkyrie
  - valkyrie
  - valkyrie
  - archeologist
  - random
  monsters: 0.7
  items: 0.7
  traps: 0.2
  secrets: 0.6
  gates: 0.03
  patience: 500
teacher:
  name: dr
version: 1
rules: 2
seed: 0
steps: 2000000
workers: 2
device: auto
calendar: plain
actions: items
verbs: null
demonstrations: []
checkpoint_every: 1000000
snapshots: 5
student:
  slots: 32
  rollout: 64
  sequence: 16
  minibatch: 256
  epochs: 1
  learning_rate: 0.0012
  anneal: true
  gamma: 0.993
  gae_lambda: 0.9
  clip: 0.2
  entropy: 0.005
  log_barrier: 0.001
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
  goal: 0.5
  wounds: 0.0
  death: -0.1
  scout: 0.002
  step: 0.0
  depth: 1.0
  score: 0.0
  gold: 0.0
  experience: 0.5
eval:
  episodes: 192
  suites:
  - nethack-val
  curve_suite: nethack-val
  curve_points: 0
  curve_episodes: 32
  random: false
