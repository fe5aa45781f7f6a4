# A small grid where one wrong step kills: about a minute on two cores.
steps: 40k
levels:
  name: lava
teacher:
  name: accel
  capacity: 100
reward:
  step: -0.01
student:
  slots: 16
  rollout: 32
  minibatch: 128
eval:
  suites: [lava]
  curve_suite: lava-val
  curve_episodes: 90
