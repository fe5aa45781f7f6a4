# Levels of several floors, played with equipment: about ten minutes on two cores.
steps: 6M
actions: items
levels:
  name: descent
teacher:
  name: dr
student:
  lag: 1
  slots: 64
  minibatch: 2048
  epochs: 1
  optimiser: muon
  learning_rate: 4e-3
  gamma: 0.996
  entropy: 0.004
  log_barrier: 0.0005
reward:
  goal: 1.0
  depth: 1.0
  death: -0.3
  scout: 0.002
  experience: 0.5
  armour: 0.15
eval:
  suites: [nethack-val]
