# Robust PLR on mazes with JaxUED's settings, for a GPU. It has not been run to its end.
steps: 245_760_000
checkpoint_every: 10M
levels:
  name: maze
  walls: 25
teacher:
  name: robust_plr
  score: maxmc
  capacity: 4000
  replay_probability: 0.8
  temperature: 0.3
  staleness: 0.3
student:
  network: lstm
  slots: 32
  rollout: 256
  sequence: 256
  minibatch: 8192
  epochs: 5
  learning_rate: 1e-4
  gamma: 0.995
  gae_lambda: 0.98
  entropy: 0.001
  value_weight: 0.25 # JaxUED's 0.5 weighs half the squared error
eval:
  suites: [maze-val, seen-val, unseen-val]
  curve_suite: maze-val
  curve_points: 20
  curve_episodes: 128
