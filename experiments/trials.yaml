# Does `credit` find the proving ground's rare skills sooner than random levels do?
preset: trials
config:
  eval: {suites: [trials], curve_points: 0, random: false}
teachers: [dr, credit]
seeds: 5
