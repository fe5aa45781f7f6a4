# The preset in a room that holds several distractors beside a long solution, and random levels there.
# It takes 150 minutes of one core.
preset: boxworld
config:
  steps: 8M
  snapshots: 0
  levels: {size: 7, forward: 4}
  eval:
    suites: [boxworld-4-val, boxworld-3, boxworld-4, boxworld-pairs]
    episodes: 256
    curve_suite: boxworld-4-val
    curve_points: 10
    random: false
teachers:
  - {name: frontier, patience: 1000000, slack: 0.01, window: 100, config: {label: frontier}}
  # At the preset's rate, dr's network stops changing before it has found the gem often enough.
  - {name: dr, config: {label: dr, student.learning_rate: 1.5e-3}}
seeds: 3
