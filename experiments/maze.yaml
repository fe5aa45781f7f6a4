# The preset, five times.
preset: maze
config:
  eval: {suites: [maze-val, maze, maze-standard], curve_points: 0, random: false}
teachers: [robust_plr]
seeds: 5
