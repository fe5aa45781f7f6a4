# Plain PPO and each novelty bonus, on a maze that pays only at its far end.
preset: recipes/plain-dungeon.yaml
config:
  steps: 100k
  levels: {name: sparse.des, max_steps: 600}
  reward: {scout: 0, wounds: 0, death: 0}
  student: {slots: 16, minibatch: 256}
  eval: {suites: [unseen], episodes: 64, curve_points: 0}
teachers: [dr]
settings:
  student.bonus: [none, counts, rnd, ride, noveld, e3b]
seeds: 3
