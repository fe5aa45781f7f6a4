# Racing from pixels at the paper's budget, for a GPU. ACCEL, which the paper lacks, has the keys of robust PLR.
preset: racing-published
config:
  eval: {suites: [racing, seen, unseen]}
teachers:
  - dr
  - &replay {name: plr, capacity: 8000, temperature: 1, staleness: 0.7, priority: proportional, min_fill: 0.1}
  - robust_plr
  - {<<: *replay, name: accel, replay_probability: 0.8}
seeds: 10
