# Racing by range sensors, with the paper's settings of PLR and a smaller buffer.
preset: racing
config:
  steps: 500k
  snapshots: 0
  eval: {suites: [racing], curve_points: 0, random: false}
teachers:
  - dr
  - &replay
    name: robust_plr
    score: pvl
    capacity: 1000
    min_fill: 0.1
    priority: proportional
    temperature: 1
    staleness: 0.7
    replay_probability: 0.5
  - {<<: *replay, name: plr}
  - {<<: *replay, name: accel, replay_probability: 0.8}
seeds: 5
