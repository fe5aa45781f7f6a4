# Any seedable Gymnasium environment: set levels.env.
steps: 100k
levels:
  name: gymnasium
  env: CartPole-v1
teacher:
  name: plr
  capacity: 200
student:
  slots: 16
  minibatch: 256
  epochs: 4
eval:
  episodes: 100
  suites: [unseen-val]
  curve_suite: unseen-val
