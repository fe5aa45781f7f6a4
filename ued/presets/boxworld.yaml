# Box-World in a small room, with the relational network: about ten minutes of one core.
steps: 5M
levels:
  name: boxworld
  size: 5
  margin: false
  forward: 1
teacher:
  name: frontier
  patience: 1000000 # every level can be won, so no recipe is given up as luck
  window: 100
  slack: 0.01 # or two fifths of the steps go to recipes that are mastered
student:
  network: relational
  network_options: {entities: embedded, channels: 30, blocks: 1, heads: 3, key_size: 12, width: 128, layers: 1, extent: 3}
  slots: 64
  rollout: 32
  sequence: 1
  minibatch: 256
  epochs: 1
  optimiser: muon
  learning_rate: 5e-3
  gamma: 0.9
  gae_lambda: 0.8
  entropy: 0.05
  value_weight: 5
eval:
  suites: [unseen-val, boxworld-pairs-val, boxworld-3-val, boxworld-4-val, boxworld-6-val]
  curve_suite: unseen-val
  curve_episodes: 128
