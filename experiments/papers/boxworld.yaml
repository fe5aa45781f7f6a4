# The preset beside random levels, and beside a control of as many weights: about an hour and a half of one core.
preset: boxworld
config:
  snapshots: 0
  eval: {suites: [boxworld-4-val, boxworld-3, boxworld-4, boxworld-pairs, boxworld-6], episodes: 256, curve_points: 0, random: false}
teachers:
  - &frontier {name: frontier, patience: 1000000, window: 100, slack: 0.01, config: {label: relational}}
  - {name: dr, config: {label: dr}}
  - <<: *frontier
    config:
      label: resnet
      student:
        network: resnet
        network_options: {entities: embedded, channels: 18, blocks: 1, width: 226, layers: 1, extent: 3}
seeds: 3
