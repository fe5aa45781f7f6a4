# ACCEL against domain randomisation, each with its best settings from lava-tuning.yaml. The preset holds ACCEL's.
preset: lava
config:
  eval: {curve_points: 0}
teachers:
  - accel
  - {name: dr, config: {reward.step: 0, student.entropy: 0.03}}
seeds: 5
