# Does `l1`, the score that the audit ranks first, help in NetHack? Each teacher gets the same two level spaces.
preset: dungeon
config:
  steps: 1M
  snapshots: 0
  eval: {suites: [nethack-val], episodes: 384, curve_points: 0, random: false}
teachers:
  - dr
  - {name: relay, score: l1}
  - {name: plr, score: l1, capacity: 400, temperature: 1}
settings:
  levels.max_difficulty: [6, 10]
seeds: [200, 201, 202]
