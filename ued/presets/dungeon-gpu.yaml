# The main job for a GPU and many cores, with the residual network.
preset: dungeon
steps: 200M
workers: all
checkpoint_every: 10M
teacher:
  capacity: 4000
student:
  network: resnet
  slots: 512
  groups: 2
  precision: bf16
  minibatch: 4096
  epochs: 2
  learning_rate: 4e-4
eval:
  curve_points: 20
  curve_episodes: 64
