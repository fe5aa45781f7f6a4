# The main job for a GPU and many cores, with a network of 6.6M weights. Its keys have not been tuned on one.
preset: frontier
steps: 500M
workers: all
checkpoint_every: 20M
student:
  network: wide
  network_options: {width: 1024, memory_size: 512, recurrent_layers: 2, crossings: true}
  slots: 1024
  groups: 4
  precision: bf16
  minibatch: 16384
  learning_rate: 1.5e-3
eval:
  curve_points: 5
