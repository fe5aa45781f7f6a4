# Which teacher takes a student deepest into NetHack, for the same number of steps played?
preset: dungeon
config:
  steps: 500k
  snapshots: 0
  eval: {suites: [nethack, minihack], curve_points: 0, random: false}
teachers:
  - dr
  - relay
  - &replay {name: plr, score: maxmc_dense, capacity: 400, temperature: 1}
  - {<<: *replay, name: robust_plr}
  - {<<: *replay, name: accel, edits: 8}
  # The default search would take half of so small a budget.
  - {name: sfl, candidates: 100, episodes: 4, keep: 20, train_tasks: 1500}
  - paired
seeds: 5
