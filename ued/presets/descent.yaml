# Levels of several floors, played with equipment: about ten minutes on two cores.
steps: 4M
actions: items
levels:
  name: descent
teacher:
  name: dr
student:
  lag: 1
  slots: 32
  minibatch: 256
  epochs: 1
  learning_rate: 1.2e-3
  gamma: 0.993
  entropy: 0.005
  log_barrier: 0.001
reward:
  goal: 0.5
  depth: 1.0
  death: -0.1
  scout: 0.002
  experience: 0.5
eval:
  suites: [nethack]
