# Mazes with 25 walls, and the student of the preset: about three hours of one core.
preset: maze
config:
  steps: 40M
  levels: {walls: 25}
  eval: {suites: [maze-standard, maze, worst-case], curve_points: 0, random: false}
teachers:
  - dr
  - plr
  - robust_plr
  - {name: accel, start: sample}
  - {name: sfl, score: learnability, candidates: 1000, keep: 100, train_tasks: 6400}
seeds: 5
