# The main job for a GPU and many cores, with the residual network. It has not been run on a GPU.
steps: 200M
workers: all
checkpoint_every: 10M
levels:
  name: dungeon
teacher:
  name: accel
  score: maxmc
  capacity: 4000
  temperature: 1.0
  edits: 8
student:
  network: resnet
  slots: 512
  groups: 2
  precision: bf16
  minibatch: 4096
  learning_rate: 4e-4
reward:
  wounds: -0.5
  death: -0.5
  scout: 0.0005
eval:
  suites: [nethack, minihack, seen, unseen]
  curve_points: 20
  curve_episodes: 64
