# Racing from pixels at the paper's budget, for a GPU. ACCEL, which the paper lacks, has the keys of robust PLR.
preset: racing-published
teachers: [dr, plr, robust_plr, {name: accel, replay_probability: 0.8}]
seeds: 10
