# Which teacher takes a student deepest into NetHack, for the same number of steps played?
config:
  steps: 500k
  snapshots: 0
  eval: {suites: [nethack, minihack], curve_points: 0, random: false}
teachers:
  - dr
  - relay
  - plr
  - robust_plr
  - accel
  # The default search would take half of so small a budget.
  - {name: sfl, candidates: 100, episodes: 4, keep: 20, train_tasks: 1500}
  - paired
seeds: 5
