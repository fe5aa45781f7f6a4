# `descent` with only those of the hand-tuned keys that say what NetHack holds: its hero, monsters and items.
preset: descent
levels:
  characters: [valkyrie, valkyrie, valkyrie, valkyrie, archeologist, random]
  favourites: [
    dwarf, dwarf, dwarf, dwarf, gnome, gnome, gnome, gnome lord, gnome lord, gnomish wizard, hobbit, hill orc,
    giant bat, rothe, floating eye, giant ant, jackal, newt, goblin,
    pick-axe, dwarvish mattock, wand of digging, orcish helm, dwarvish iron helm, iron shoes, low boots,
    dwarvish cloak, leather gloves, ring mail, leather armor, scale mail, banded mail, elven mithril-coat,
    food ration, food ration, potion of healing, potion of extra healing,
  ]
eval: {suites: [nethack-val, minihack-skills-val], curve_points: 0, random: false}
