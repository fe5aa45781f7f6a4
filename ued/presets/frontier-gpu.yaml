# The main job for a GPU and many cores: whole games and puzzles, for a network of 5.3M weights. It made
# `pretrained-frontier`, in 17 minutes of an H100 and 16 cores.
# The floors were tuned by hand on nethack-val. Those of the second space are rich in what is rare in a whole game.
preset: frontier
steps: 100M
workers: all
checkpoint_every: 20M
levels:
  spaces:
    - name: expedition
      characters: [val-hum-law-fem, val-hum-law-fem, val-hum-law-fem, random, random, random, random, random]
      weights: [3, 2]
      spaces:
        - name: descent
          layouts: [rooms]
          min_rooms: 6
          darkness: 0.1
          secrets: 0.45
          gates: 0.01
          monsters: 0.35
          items: 0.55
          traps: 0.15
          monster_kinds: {random: 1}
          item_kinds: {random: 100, wand of digging: 1, pick-axe: 0.5}
          trap_kinds: {random: 1}
        - name: descent
          layouts: [cavern]
          min_rooms: 6
          darkness: 0.5
          gates: 0.01
          monsters: 1.1
          items: 0.6
          traps: 0.6
          monster_kinds: {gnome: 7, gnome lord: 2, gnomish wizard: 1, dwarf: 3, hobbit: 1, random: 2}
          item_kinds: {random: 100, wand of digging: 1, pick-axe: 0.5}
          trap_kinds: {random: 1}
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
  plain_weight: 0.9
student:
  network: wide
  network_options: {width: 896, memory_size: 448, recurrent_layers: 2, crossings: true}
  slots: 512
  groups: 2
  precision: bf16
  minibatch: 4096
  learning_rate: 6e-4
  gamma: 0.9985
  gae_lambda: 0.94
  entropy: 0.003
  log_barrier: 0.0008
reward:
  goal: 2.0
  death: -0.6
  experience: 0.8
  armour: 0.3
eval:
  curve_points: 0
