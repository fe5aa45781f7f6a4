# ACCEL against domain randomisation, each with its best settings from lava-tuning.yaml. The preset holds ACCEL's.
preset: lava
config:
  eval: {suites: [lava], curve_points: 0}
teachers:
  - accel
  - {name: dr, config: {student.entropy: 0.015}}
seeds: 5
