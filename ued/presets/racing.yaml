# Car racing by range sensors, compiled in JAX: a few minutes on two cores.
steps: 6M
checkpoint_every: 5M
levels:
  name: racing
teacher:
  name: plr
  score: pvl
  capacity: 1000
  min_fill: 0.25
student:
  network: small
  network_options: {memory_size: 0}
  slots: 64
  rollout: 128
  sequence: 16
  minibatch: 1024
  epochs: 3
  learning_rate: 1e-3
  entropy: 0
eval:
  suites: [racing-val, seen-val, unseen-val]
  curve_suite: racing-val
