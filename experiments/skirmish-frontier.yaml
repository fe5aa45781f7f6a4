# frontier and randomisation at a third of the preset's steps, judged on larger battles than they trained on.
preset: skirmish
config:
  steps: 1M
  snapshots: 0
  eval: {suites: [skirmish-large, smax-large], curve_points: 0, random: false}
teachers: [frontier, dr]
seeds: 5
