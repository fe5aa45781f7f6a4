# The main job for a GPU and many cores, with the wide network.
preset: dungeon
steps: 200M
workers: all
checkpoint_every: 10M
teacher:
  capacity: 4000
student:
  network: wide
  slots: 1024
  groups: 4
  precision: bf16
  minibatch: 4096
  learning_rate: 5e-4
eval:
  curve_points: 5
