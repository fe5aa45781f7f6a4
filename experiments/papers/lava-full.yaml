# ACCEL's lava grid at its paper's budget. The student's settings are those of the same code's mazes.
preset: lava
config:
  steps: 20M
  budget: learned
  levels: {name: lava-grid}
  student:
    network: whole_room.py:WholeRoom
    slots: 32
    rollout: 256
    minibatch: 8192
    epochs: 5
    learning_rate: 1e-4
    anneal: false
    gamma: 0.995
    gae_lambda: 0.95
    entropy: 0
  reward: {step: -0.01}
  eval: {suites: [lava-0, lava-10, lava-20, lava-crossing], curve_suite: lava-20-val}
teachers:
  - dr
  - {name: robust_plr, score: pvl, capacity: 10000, temperature: 0.3, replay_probability: 0.5}
  - {name: accel, score: pvl, capacity: 10000, temperature: 0.3, replay_probability: 0.9, edits: 5}
seeds: 5
