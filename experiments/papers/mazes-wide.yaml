# Mazes with 25 walls and the preset's own student, which is twice as wide as that of mazes.yaml.
preset: maze
config:
  steps: 40M
  checkpoint_every: 10M
  levels: {walls: 25}
  student: {entropy: 0.01}
  eval: {suites: [maze-val, maze-standard, worst-case], curve_points: 0, random: false}
teachers:
  - {name: accel, start: sample, edits: 10}
  - dr
seeds: 5
