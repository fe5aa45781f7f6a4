# Any gymnax environment, compiled in JAX: set levels.env. A few minutes on two cores.
steps: 5M
checkpoint_every: 5M
levels:
  name: gymnax
  env: CartPole-v1
teacher:
  name: dr
student:
  network: small
  network_options: {memory_size: 0}
  slots: 64
  rollout: 128
  sequence: 16
  minibatch: 1024
  epochs: 4
  learning_rate: 2e-3
  gae_lambda: 0.95
eval:
  episodes: 128
  suites: [unseen-val]
  curve_suite: unseen-val
