# Two teachers of lava.yaml, with no step cost and with ten times the paper's: about 25 minutes of one core.
preset: lava
config:
  steps: 200k
  budget: learned
  snapshots: 0
  levels: {name: lava-grid}
  student: {network: whole_room.py:WholeRoom, slots: 32, rollout: 32, minibatch: 256, learning_rate: 2e-3, entropy: 0.015}
  eval: {suites: [lava-20], curve_points: 0, random: false}
teachers:
  - dr
  - {name: accel, score: pvl, capacity: 10000, min_fill: 0.01, temperature: 0.3, replay_probability: 0.9, edits: 5}
settings:
  reward.step: [0, -0.1]
seeds: 5
