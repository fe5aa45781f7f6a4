# Unit control on JaxMARL's SMAX, with a relational network: under ten minutes on two cores.
steps: 3M
levels:
  name: skirmish
  health_bonus: 2
teacher:
  name: sfl
student:
  network: relational_units
  slots: 64
  rollout: 32
  sequence: 1
  minibatch: 256
  epochs: 1
  optimiser: muon
  learning_rate: 5e-3
  gamma: 0.99
  gae_lambda: 0.85
  entropy: 0.003
eval:
  suites: [smax-3m-val, smax-val, skirmish-large-val]
  curve_suite: unseen-val
  curve_episodes: 128
