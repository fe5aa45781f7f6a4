# The second run of `pretrained-descent`: deeper floors, and what killed the first student on nethack-val.
# Give it that student: ued train experiments/recipes/descent-deeper.yaml student.init=RUN
preset: descent
steps: 10M
seed: 1
checkpoint_every: 2M
levels:
  min_floors: 5
  layouts: [rooms, rooms, cavern, cavern]
  characters: [valkyrie, valkyrie, valkyrie, valkyrie, valkyrie, valkyrie, archeologist, random]
  max_difficulty: 9
  max_experience: 5
  max_depth: 11
  monsters: 0.6
  items: 0.6
  traps: 0.15
  secrets: 0.6
  gates: 0.04
  favourites: [
    dwarf, dwarf, dwarf, dwarf, dwarf, gnome, gnome, gnome, gnome, gnome lord, gnome lord, gnomish wizard, hobbit,
    hill orc, giant bat, rothe, floating eye, giant ant, killer bee, soldier ant, giant spider, Woodland-elf, pony,
    watchman, jackal,
    pick-axe, dwarvish mattock, wand of digging, orcish helm, dwarvish iron helm, iron shoes, low boots,
    dwarvish cloak, leather gloves, ring mail, leather armor, scale mail, banded mail,
    food ration, food ration, potion of healing, potion of extra healing,
  ]
student:
  learning_rate: 2e-3
  gamma: 0.998
