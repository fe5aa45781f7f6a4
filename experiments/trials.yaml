# Every teacher has its default keys, but for buffers that are small enough to fill in so short a run.
preset: trials
config:
  eval: {suites: [trials], curve_points: 0, random: false}
teachers:
  - dr
  - credit
  - {name: plr, capacity: 400}
  - {name: accel, capacity: 400, start: sample}
  - sfl
  - success_rates
seeds: 3
