# Any JaxUED environment, by default its maze, compiled in JAX: set levels.env. About ten minutes on two cores.
steps: 20M
checkpoint_every: 5M
levels:
  name: jaxued
teacher:
  name: plr
  score: maxmc
  capacity: 4000
  min_fill: 0.25
student:
  slots: 64
  rollout: 128
  sequence: 32
  minibatch: 1024
  epochs: 2
  learning_rate: 2e-3
  gamma: 0.995
  gae_lambda: 0.95
eval:
  suites: [seen-val, unseen-val]
  curve_suite: unseen-val
  curve_episodes: 128
