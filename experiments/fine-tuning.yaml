# Fine-tunes a clone of the scripted player, with and without a penalty for drifting from it. First:
#   ued record scripted experiments/recipes/plain-dungeon.yaml steps=1M --keys crop,directions,vitals,neighbours,message --out runs/games
#   ued imitate runs/games --out runs/clone
preset: recipes/plain-dungeon.yaml
config:
  steps: 500k
  student: {init: runs/clone, network: small, learning_rate: 3e-4, entropy: 0.003}
  eval: {suites: [nethack], curve_points: 0}
teachers: [dr]
settings:
  student.drift_penalty: [0, 0.1]
seeds: 3
