# Box-World's published room and network, under PPO, for a GPU. It has not been run to its end.
steps: 500M
checkpoint_every: 10M
levels:
  name: boxworld
teacher:
  name: dr
student:
  network: relational
  slots: 256
  rollout: 40
  sequence: 1
  minibatch: 1280
  epochs: 2
  learning_rate: 2e-4
  entropy: 0.005
eval:
  suites: [unseen-val, boxworld-pairs-val, boxworld-6-val, boxworld-8-val, boxworld-10-val]
  curve_suite: unseen-val
  curve_points: 20
  curve_episodes: 128
