levels:
  name: lava
  size: 9
  min_density: 0.5
  max_density: 0.9
  max_steps: 60
teacher:
  name: accel
  edits: 3
  start: simplest
  replay_probability: 0.8
  score: maxmc
  capacity: 8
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
checkpoint_every: 1000000
student:
  slots: 4
  rollout: 32
  sequence: 16
  minibatch: 128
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
  network: small
  network_options:
    width: 4
    memory_size: 2
    message: false
  bonus: none
reward:
  goal: 1.0
  wounds: 0.0
  death: 0.0
  scout: 0.0
  step: 0.0
eval:
  episodes: 3
  suites:
  - lava
  curve_suite: lava-val
  curve_points: 0
  curve_episodes: 90
