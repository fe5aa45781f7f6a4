# Which teacher takes the preset's student deepest into NetHack, and teaches it the most skills, in the same 6M steps?
preset: descent
config:
  workers: 2
  snapshots: 12
  eval: {suites: [nethack, minihack-skills], curve_points: 0, random: false}
teachers:
  - {name: dr, config: {label: dr}}
  - {name: credit, config: {label: credit}}
seeds: 5
