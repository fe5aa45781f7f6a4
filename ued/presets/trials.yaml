# The proving ground for teachers, where a few rare levels teach and the rest are decoys: about a minute.
steps: 300k
actions: items
levels:
  name: trials
teacher:
  name: credit
student:
  lag: 1
  slots: 32
  minibatch: 1024
  epochs: 1
  optimiser: muon
  learning_rate: 3e-3
  gamma: 0.97
  entropy: 0.01
  log_barrier: 0.001
eval:
  suites: [trials-val]
  curve_suite: trials-val
  curve_episodes: 200
