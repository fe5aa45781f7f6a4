# Mazes with 25 walls at the paper's budget, with its network and the settings of its code, for a GPU.
preset: maze-published
config:
  student: {gae_lambda: 0.95, entropy: 0.01}
  eval: {suites: [maze-standard, maze, worst-case]}
teachers:
  - dr
  - {name: plr, score: maxmc, replay_probability: 0.5, temperature: 0.1}
  - {name: robust_plr, replay_probability: 0.5, temperature: 0.1}
  - {name: accel, score: pvl, config: {student.entropy: 0}}
  - {name: sfl, score: learnability, candidates: 25000, keep: 1000, train_tasks: 25600, replay_probability: 0.5, config: {budget: learned}}
seeds: 10
