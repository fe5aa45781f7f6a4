# The standard 13×13 maze, compiled in JAX: under ten minutes, even on one core.
steps: 40M
checkpoint_every: 5M
levels:
  name: maze
teacher:
  name: robust_plr
  score: maxmc
  capacity: 4000
  replay_probability: 0.8
  min_fill: 0.02 # nothing is learned until then
  temperature: 1 # at the papers' 0.3, a few levels take most replays
student:
  slots: 64
  rollout: 128
  sequence: 32
  minibatch: 2048
  epochs: 1
  optimiser: muon
  learning_rate: 3e-3
  entropy: 0.005
  gamma: 0.995
  gae_lambda: 0.98
eval:
  suites: [maze-val, seen-val, unseen-val]
  curve_suite: maze-val
  curve_episodes: 128
