# The standard 13×13 maze, compiled in JAX: under ten minutes, even on one core.
steps: 50M
checkpoint_every: 5M
levels:
  name: maze
teacher:
  name: robust_plr
  score: maxmc
  capacity: 4000
  min_fill: 0.02 # nothing is learned until then
  temperature: 1 # at the papers' 0.3, a few levels take most replays
student:
  slots: 64
  rollout: 128
  sequence: 32
  minibatch: 2048
  epochs: 1
  learning_rate: 2e-3
  gamma: 0.995
  gae_lambda: 0.98
eval:
  suites: [maze, seen, unseen]
  curve_suite: maze-val
  curve_episodes: 128
