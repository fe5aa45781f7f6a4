# The preset `dungeon`, and the same run with domain randomisation.
preset: dungeon
config:
  snapshots: 0
  eval: {suites: [nethack, minihack], curve_points: 0, random: false}
teachers: [relay, dr]
seeds: 3
