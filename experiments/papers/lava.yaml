# ACCEL's lava grid, with the paper's teachers and a hundredth of its steps: about half an hour of one core.
preset: lava
config:
  steps: 200k
  budget: learned
  levels: {name: lava-grid}
  student: {network: whole_room.py:WholeRoom, slots: 32, rollout: 32, minibatch: 256, learning_rate: 2e-3, entropy: 0.015}
  reward: {step: -0.01}
  eval: {suites: [lava-0, lava-10, lava-20, lava-crossing], curve_points: 0, random: false}
teachers:
  - dr
  - {name: robust_plr, score: pvl, capacity: 10000, min_fill: 0.01, temperature: 0.3, replay_probability: 0.5}
  - {name: accel, score: pvl, capacity: 10000, min_fill: 0.01, temperature: 0.3, replay_probability: 0.9, edits: 5}
seeds: 5
