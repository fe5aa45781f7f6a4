# Mazes with 25 walls at twice the steps of the benchmark mazes, and with the preset's own student, which is twice as wide.
preset: maze
config:
  steps: 80M
  checkpoint_every: 10M
  levels: {walls: 25}
  student: {entropy: 0.01}
  eval: {suites: [maze-val, maze-standard, worst-case], curve_points: 0, random: false}
teachers:
  - {name: accel, score: maxmc, temperature: 1, min_fill: 0.02, start: sample, edits: 10}
  - dr
seeds: 5
