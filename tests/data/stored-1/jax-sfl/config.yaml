levels:
  name: maze
  size: 4
  walls: 3
  min_walls: null
  max_steps: 50
  path: null
teacher:
  name: sfl
  score: learnability
  candidates: 6
  episodes: 5
  keep: 30
  train_tasks: 1000
  replay_probability: 0.5
  score_options: {}
version: 1
seed: 0
steps: 1500
workers: 1
device: auto
calendar: plain
actions: compact
demonstrations: []
checkpoint_every: 5000000
snapshots: 0
student:
  slots: 6
  rollout: 32
  sequence: 32
  minibatch: 96
  epochs: 2
  learning_rate: 0.002
  anneal: true
  gamma: 0.995
  gae_lambda: 0.95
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
    width: 4
    memory_size: 4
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
  - unseen
  curve_suite: maze-val
  curve_points: 0
  curve_episodes: 128
  random: false
