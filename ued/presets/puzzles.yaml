# Obstacles and items alone, among which the teacher finds NetHack's skills: under three minutes on two cores.
steps: 1.3M
actions: items
levels:
  name: puzzles
teacher:
  name: frontier
student:
  network_options: {crossings: true}
  lag: 1
  slots: 64
  minibatch: 2048
  epochs: 1
  optimiser: muon
  learning_rate: 5e-3
  gamma: 0.98
  entropy: 0.01
  log_barrier: 0.01
eval:
  suites: [minihack-skills-val]
  curve_suite: minihack-skills-val
  curve_episodes: 58
