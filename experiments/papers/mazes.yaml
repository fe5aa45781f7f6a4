# Mazes with 25 walls, and a narrower student than the preset's: about two hours of one core.
preset: maze
config:
  steps: 40M
  checkpoint_every: 10M
  levels: {walls: 25}
  student: {network_options: {width: 32, memory_size: 32}, optimiser: adam, entropy: 0.01}
  eval: {suites: [maze-val, maze-standard, worst-case], curve_points: 0, random: false}
teachers:
  - {name: robust_plr, replay_probability: 0.5}
  - dr
  - {name: plr, score: maxmc, temperature: 1, min_fill: 0.02, replay_probability: 0.5}
  - {name: accel, score: maxmc, temperature: 1, min_fill: 0.02, start: sample}
  - {name: sfl, score: learnability, candidates: 1000, keep: 100, train_tasks: 6400, replay_probability: 0.5}
seeds: 5
