# Randomisation and the best teacher of skirmish-teachers.yaml, with both networks. skirmish.py makes the table.
preset: skirmish
config:
  eval: {suites: [smax-3m-val, smax-3m, smax, smax-large, skirmish-large], curve_points: 0, random: false}
teachers: [dr, sfl]
settings:
  student.network: [relational_units, pooled_units]
seeds: 3
