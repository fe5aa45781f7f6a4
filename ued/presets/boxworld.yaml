# Box-World in a small room, with the relational network: about ten minutes on two cores.
steps: 2M
levels:
  name: boxworld
  size: 5
  margin: false
  max_length: 2
  forward: 2
teacher:
  name: dr
student:
  network: relational
  network_options: {key_size: 16, width: 128, layers: 2}
  slots: 64
  rollout: 32
  sequence: 1
  minibatch: 256
  epochs: 2
  learning_rate: 1.5e-3
  gamma: 0.95
  gae_lambda: 0.8
  entropy: 0.02
eval:
  suites: [unseen, boxworld-pairs, boxworld-3, boxworld-4, boxworld-6, boxworld-8, boxworld-10]
  curve_suite: unseen-val
  curve_episodes: 128
