# Robust PLR on race tracks from pixels, with DCD's settings, for a GPU. It has not been run to its end.
steps: 5.5M
levels:
  name: racing
  view: pixels
teacher:
  name: robust_plr
  score: pvl
  capacity: 8000
  priority: proportional
  temperature: 1
  staleness: 0.7
  replay_probability: 0.5
  min_fill: 0.1
student:
  network: small
  network_options: {width: 100, memory_size: 0}
  slots: 16
  rollout: 125
  sequence: 1
  minibatch: 500
  epochs: 8
  learning_rate: 3e-4
  anneal: false
  entropy: 0
eval:
  suites: [racing-val, seen-val, unseen-val]
  curve_suite: racing-val
