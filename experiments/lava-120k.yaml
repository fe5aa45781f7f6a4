# lava.yaml with three times the budget, and no further tuning.
preset: lava
config:
  steps: 120k
  eval: {suites: [lava], curve_points: 0}
teachers:
  - accel
  - {name: dr, config: {student.entropy: 0.015}}
seeds: 3
