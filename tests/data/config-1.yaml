levels:
  name: dungeon
  width: 76
  height: 21
  max_rooms: 9
  max_difficulty: 6
teacher:
  name: dr
version: 1
seed: 0
steps: 4000000
workers: 1
device: auto
calendar: plain
actions: compact
demonstrations: []
checkpoint_every: 1000000
snapshots: 5
student:
  slots: 64
  rollout: 64
  sequence: 16
  minibatch: 1024
  epochs: 2
  learning_rate: 0.001
  anneal: true
  gamma: 0.99
  gae_lambda: 0.9
  clip: 0.2
  entropy: 0.01
  value_weight: 0.5
  max_gradient_norm: 0.5
  threads: 1
  groups: 1
  precision: float32
  compile: false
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
  death: -0.5
  scout: 0.0005
  step: 0.0
  depth: 0.0
  score: 0.0
  gold: 0.0
eval:
  episodes: 128
  suites:
  - nethack-val
  curve_suite: nethack-val
  curve_points: 0
  curve_episodes: 32
