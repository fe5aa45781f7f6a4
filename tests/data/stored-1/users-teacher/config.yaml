levels:
  name: lava
  size: 9
  min_density: 0.5
  max_density: 0.9
  max_steps: 60
teacher:
  name: STORED/teacher.py:Diary
  score: pvl
  capacity: 6
  replay_probability: 0.5
  temperature: 0.3
  staleness: 0.3
  priority: rank
  min_fill: 0.5
  episodes: null
  score_options: {}
version: 1
seed: 0
steps: 1500
workers: 1
device: auto
calendar: plain
actions: compact
demonstrations: []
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
  entropy: 0.03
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
  curve_suite: lava-val
  curve_points: 0
  curve_episodes: 90
  random: false
