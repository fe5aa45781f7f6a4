# ACCEL on the plain dungeon space. A file that has `version` and no `preset` builds on this, so it must never gain a key.
steps: 2.5M
levels:
  name: dungeon
teacher:
  name: accel
  score: maxmc_dense
  capacity: 400
  temperature: 1.0
  edits: 8
reward:
  wounds: -0.5
  death: -0.5
  scout: 0.0005
eval:
  suites: [nethack-val, minihack-val, seen-val, unseen-val]
