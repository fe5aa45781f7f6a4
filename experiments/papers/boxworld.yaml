# The relational network, with two shared blocks, against a control of as many weights: about an hour of one core.
preset: boxworld
config:
  student: {optimiser: muon, learning_rate: 3e-3, minibatch: 256}
  eval: {suites: [unseen, boxworld-pairs, boxworld-3, boxworld-4, boxworld-6], episodes: 256, curve_points: 0, random: false}
teachers:
  - name: dr
    config:
      label: relational
      student.network_options: {blocks: 2, width: 161, extent: 4}
  - name: dr
    config:
      label: resnet
      student: {network: resnet, network_options: {channels: 30, blocks: 1, width: 128, layers: 2, extent: 4}}
seeds: 5
