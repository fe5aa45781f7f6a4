# The first run of `pretrained-descent`.
preset: descent-tuned
steps: 24M
checkpoint_every: 2M
student:
  learning_rate: 3e-3
  gamma: 0.997
reward:
  wounds: -0.5
