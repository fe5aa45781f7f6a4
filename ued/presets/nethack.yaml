# The in-domain baseline: NetHack itself, on seeds apart from the suites'. Its students are not zero-shot.
steps: 2.5M
levels:
  name: nethack
  max_steps: 2000
teacher:
  name: dr
student:
  lag: 1
reward:
  depth: 0.5
  death: -0.5
  scout: 0.0005
eval:
  suites: [nethack-val]
