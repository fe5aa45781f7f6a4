# How much could a teacher add on `descent`? The preset's student, on random levels and on NetHack's training dungeons.
preset: descent
config:
  snapshots: 0
  eval: {suites: [nethack-val, minihack-skills-val], curve_points: 0, random: false}
teachers:
  - dr
  - {name: dr, config: {levels: {name: nethack, max_steps: 2000}}}
seeds: 3
