# ACCEL on the plain dungeon space, with the student's default keys.
version: 1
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
