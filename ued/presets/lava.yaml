# A small grid where one wrong step kills: about a minute on two cores.
steps: 100k
levels:
  name: lava
teacher:
  name: accel
  capacity: 500
reward:
  step: -0.01
student:
  slots: 32
  rollout: 32
  minibatch: 256
eval:
  suites: [lava]
  curve_suite: lava-val
  curve_episodes: 90
