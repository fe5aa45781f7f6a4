levels:
  name: dungeon
  width: 24
  height: 12
  max_rooms: 2
  max_difficulty: 6
  mines: 0.0
  favour: 0.0
  secrecy: 1.0
teacher:
  name: dr
version: 1
seed: 0
steps: 1500
workers: 1
device: auto
calendar: plain
actions: compact
demonstrations:
- STORED/games
checkpoint_every: 1000000
snapshots: 0
student:
  slots: 6
  rollout: 32
  sequence: 16
  minibatch: 96
  epochs: 2
  learning_rate: 0.003
  anneal: true
  gamma: 0.99
  gae_lambda: 0.9
  clip: 0.2
  entropy: 0.01
  value_weight: 0.5
  max_gradient_norm: 2.0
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
    width: 4
    memory_size: 4
    message: false
  init: null
reward:
  goal: 1.0
  wounds: 0.0
  death: 0.0
  scout: 0.0
  step: 0.0
  depth: 0.0
  score: 0.0
  gold: 0.0
  experience: 0.0
eval:
  episodes: 3
  suites:
  - lava
  curve_suite: nethack-val
  curve_points: 0
  curve_episodes: 32
  random: false
