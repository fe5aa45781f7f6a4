# `descent` with keys that were tuned by hand on nethack-val. It is the first run of `pretrained-descent`.
preset: descent
steps: 24M
checkpoint_every: 2M
levels:
  min_floors: 5
  layouts: [rooms, rooms, cavern]
  characters: [valkyrie, valkyrie, valkyrie, valkyrie, archeologist, random]
  max_difficulty: 6
  max_experience: 4
  max_depth: 8
  monsters: 0.6
  items: 0.8
  traps: 0.15
  secrets: 0.6
  gates: 0.02
  favourites: [
    dwarf, dwarf, dwarf, dwarf, gnome, gnome, gnome, gnome lord, gnome lord, gnomish wizard, hobbit, hill orc,
    giant bat, rothe, floating eye, giant ant, jackal, newt, goblin,
    pick-axe, dwarvish mattock, wand of digging, orcish helm, dwarvish iron helm, iron shoes, low boots,
    dwarvish cloak, leather gloves, ring mail, leather armor, scale mail, banded mail, elven mithril-coat,
    food ration, food ration, potion of healing, potion of extra healing,
  ]
student:
  learning_rate: 3e-3
  gamma: 0.997
reward:
  wounds: -0.5
