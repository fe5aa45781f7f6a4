# Which teacher takes the preset's student deepest into NetHack, and teaches it the most skills, in the same 6M steps?
# Its 35 runs take about five hours of two cores.
preset: descent
config:
  workers: 2
  snapshots: 12
  eval: {suites: [nethack, minihack-skills], curve_points: 0, random: false}
teachers:
  - {name: dr, config: {label: dr}}
  - {name: credit, config: {label: credit}}
  - name: dr
    config:
      label: hand-tuned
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
  # At the papers' temperature of 0.3, about three levels take most replays.
  - {name: plr, temperature: 1, config: {label: plr}}
  - {name: accel, start: sample, temperature: 1, config: {label: accel}}
  - {name: sfl, config: {label: sfl}}
  - {name: success_rates, config: {label: success_rates}}
seeds: 5
