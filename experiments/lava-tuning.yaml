# The same grid for both teachers, on the validation suite. Its winners go into lava.yaml.
preset: lava
config:
  eval: {suites: [lava-val], curve_points: 0}
teachers: [dr, accel]
settings:
  reward.step: [-0.01, 0]
  student.entropy: [0.01, 0.05]
seeds: [100]
