# Chooses the teacher of skirmish.yaml, on the validation games, with fewer steps, Adam and SMAX's own reward.
preset: skirmish
config:
  steps: 1.25M
  levels: {health_bonus: 0}
  student: {optimiser: adam, learning_rate: 4e-3}
  eval: {suites: [smax-val], curve_points: 0, random: false}
teachers:
  - sfl
  - {name: plr, score: pvl, capacity: 1000}
  - {name: accel, score: pvl, capacity: 1000, start: sample}
  - credit
seeds: 1
