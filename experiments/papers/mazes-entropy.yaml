# The randomisation of mazes.yaml with four times the entropy bonus: does it trail only because its policy hardens?
preset: maze
config:
  steps: 40M
  checkpoint_every: 10M
  levels: {walls: 25}
  student: {network_options: {width: 32, memory_size: 32}, optimiser: adam, entropy: 0.04}
  eval: {suites: [maze-val, maze-standard], curve_points: 0, random: false}
teachers: [dr]
seeds: 4
