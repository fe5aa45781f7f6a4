# The relational network against its convolutional control, each with one block.
preset: boxworld
config:
  eval: {episodes: 128, curve_points: 0}
teachers:
  - dr
  - name: dr
    config:
      student: {network: resnet, network_options: {channels: 30, blocks: 1, width: 128, layers: 2}}
seeds: 3
