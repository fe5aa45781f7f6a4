# Does scoring whole floors take the preset's student deeper into NetHack, or teach it more skills, in the same 2M steps?
preset: descent
config:
  steps: 2M
  snapshots: 0
  eval: {suites: [nethack, minihack-skills], curve_points: 0, random: false}
teachers:
  - dr
  - credit
  - {name: plr, temperature: 1} # at the papers' 0.3, about three levels take most replays
seeds: 3
