# The main job: about ten minutes on two cores.
steps: 5M
levels:
  name: dungeon
teacher:
  name: accel
  score: maxmc
  capacity: 1000
reward:
  wounds: -0.5
  death: -0.5
  scout: 0.002
