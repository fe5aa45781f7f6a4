# The later runs of `pretrained-descent`: the suite's own hero, to whom gnomes are hostile, more caution and less exploring.
# Give it the student before: ued train experiments/recipes/descent-polish.yaml student.init=RUN
preset: descent
steps: 20M
seed: 2
checkpoint_every: 2M
levels:
  min_floors: 6
  layouts: [rooms, cavern]
  characters: [
    val-hum-law-fem, val-hum-law-fem, val-hum-law-fem, val-hum-law-fem, val-hum-law-fem, val-hum-law-fem,
    val-hum-law-fem, val-hum-law-fem, archeologist, random,
  ]
  max_difficulty: 6
  max_experience: 4
  max_depth: 8
  monsters: 0.8
  items: 0.5
  traps: 0.15
  secrets: 0.6
  gates: 0.02
  favourites: [
    dwarf, dwarf, dwarf, dwarf, gnome, gnome, gnome, gnome, gnome, gnome, gnome lord, gnome lord, gnome lord,
    gnomish wizard, hobbit, hill orc, giant bat, rothe, floating eye, giant ant, killer bee, giant spider,
    Woodland-elf, pony, little dog, werejackal, jackal, newt,
    pick-axe, wand of digging, orcish helm, dwarvish iron helm, iron shoes, low boots, dwarvish cloak, leather gloves,
    ring mail, leather armor, scale mail, banded mail, food ration, food ration, potion of healing,
  ]
student:
  minibatch: 4096
  learning_rate: 3e-3
  gamma: 0.997
  entropy: 0.002
  log_barrier: 0.0001
reward:
  goal: 2.0
  death: -0.8
  armour: 0.25
