# Does the GPU preset's network learn as much from a step as the small one? Both run on a CPU, with the same batches.
preset: dungeon
config:
  steps: 300k
  snapshots: 0
  student: {slots: 64, rollout: 32}
  eval: {suites: [nethack-val], episodes: 128, curve_points: 0, random: false}
teachers:
  - {name: relay, config: {student.network: wide, student.learning_rate: 5e-4}}
  - {name: relay, config: {student.network: small}}
seeds: 3
