# Which teacher finds NetHack's skills among the puzzles, and can one student learn them with no loss of depth?
# Its 45 runs take about two hours of two cores, and are those of the benchmarks `skills` and `nethack`.
preset: puzzles
config:
  snapshots: 0
  eval: {suites: [minihack-skills], curve_episodes: 116, random: false}
teachers:
  - {name: frontier, config: {label: frontier}}
  - {name: dr, config: {label: dr}}
  - {name: frontier, signal: solve_rate, config: {label: frontier by solve rate}}
  # At the papers' temperature of 0.3, about three levels take most replays.
  - {name: plr, temperature: 1, config: {label: plr}}
  - {name: accel, start: sample, temperature: 1, config: {label: accel}}
  - {name: sfl, config: {label: sfl}}
  - {name: success_rates, config: {label: success_rates}}
  - {name: frontier, config: {label: frontier with floors, preset: frontier, eval.suites: &both [nethack, minihack-skills]}}
  - {name: dr, config: {label: dr with floors, preset: frontier, eval.suites: *both}}
seeds: 5
