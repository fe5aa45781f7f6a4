# Box-World in a small room, with the relational network: under ten minutes on two cores.
steps: 2M
levels:
  name: boxworld
  size: 5
  margin: false
  max_length: 2
  forward: 1
teacher:
  name: dr
student:
  network: relational
  network_options: {channels: 30, blocks: 1, key_size: 16, width: 128, layers: 2}
  slots: 64
  rollout: 32
  sequence: 1
  minibatch: 128
  epochs: 1
  learning_rate: 1.2e-3
  gamma: 0.9
  gae_lambda: 0.8
  entropy: 0.05
  value_weight: 5
eval:
  suites: [unseen-val, boxworld-pairs-val, boxworld-3-val, boxworld-6-val, boxworld-8-val, boxworld-10-val]
  curve_suite: unseen-val
  curve_episodes: 128
