# Single floors of a dungeon, with the 23 compact actions: a few minutes on two cores. Its rewards and slots were tuned on nethack-val.
steps: 2.5M
levels:
  name: dungeon
  mines: 0.2
  favour: 0.8
  secrecy: 2.5
teacher:
  name: relay
  capacity: 400
  temperature: 1.0
student:
  lag: 1
  slots: 32
  minibatch: 256
  epochs: 1
  learning_rate: 1.5e-3
reward:
  wounds: -0.5
  death: -0.5
  scout: 0.002
  experience: 0.5
eval:
  suites: [nethack-val, minihack-val, seen-val, unseen-val]
