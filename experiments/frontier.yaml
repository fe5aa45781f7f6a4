# Which teacher finds NetHack's skills among the puzzles, and can one student learn them with no loss of depth?
# Its 45 runs take under three hours of two cores. experiments/frontier.py makes the tables and the picture.
preset: puzzles
config:
  snapshots: 0
  eval: {curve_points: 0, random: false}
teachers:
  - {name: frontier, config: {label: frontier, eval.suites: &skills [minihack-skills]}}
  - {name: dr, config: {label: dr, eval.suites: *skills}}
  - {name: frontier, signal: solve_rate, config: {label: frontier by solve rate, eval.suites: *skills}}
  # At the papers' temperature of 0.3, about three levels take most replays.
  - {name: plr, temperature: 1, config: {label: plr, eval.suites: *skills}}
  - {name: accel, start: sample, temperature: 1, config: {label: accel, eval.suites: *skills}}
  - {name: sfl, config: {label: sfl, eval.suites: *skills}}
  - {name: success_rates, config: {label: success_rates, eval.suites: *skills}}
  - {name: frontier, config: {label: frontier with floors, preset: frontier, eval.suites: &both [nethack, minihack-skills]}}
  - {name: dr, config: {label: dr with floors, preset: frontier, eval.suites: *both}}
seeds: 5
