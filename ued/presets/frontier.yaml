# Floors and puzzles for one student, with the teacher sharing out the steps: about 13 minutes on two cores.
# The floors are those of descent-tuned.
preset: descent
steps: 6.5M
levels:
  name: mix
  spaces:
    - name: descent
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
    - name: puzzles
teacher:
  name: frontier
  plain_weight: 1.2
student:
  network_options: {crossings: true}
  log_barrier: 0.002
eval:
  suites: [nethack-val, minihack-skills-val]
