# Behavioural cloning, as `ued imitate` runs it. A step is one demonstrated action that is learned from.
steps: 3M
levels:
  name: dungeon
teacher:
  name: dr
student:
  minibatch: 512
  learning_rate: 3e-3
  max_gradient_norm: 2
eval:
  suites: [nethack-val, unseen-val]
  curve_points: 0
