# A small grid where one wrong step kills: about a minute.
# It has no step cost, since with one a student of random levels learns to end its episodes in the lava.
steps: 40k
levels:
  name: lava
teacher:
  name: accel
  score: maxmc
  capacity: 100
  edits: 30
student:
  slots: 16
  rollout: 32
  minibatch: 128
  learning_rate: 3e-3
  entropy: 0.03
eval:
  suites: [lava-val]
  curve_suite: lava-val
  curve_episodes: 90
