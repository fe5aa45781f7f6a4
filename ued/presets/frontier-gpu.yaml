# The main job for a GPU and many cores: whole games and puzzles, for a network of 5.3M weights.
# The floors were tuned by hand on nethack-val.
preset: frontier
steps: 200M
workers: all
checkpoint_every: 50M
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
          monster_kinds: [random]
          item_kinds: [random]
          trap_kinds: [random]
        - name: descent
          layouts: [cavern]
          min_rooms: 6
          darkness: 0.5
          gates: 0.01
          monsters: 1.1
          items: 0.6
          traps: 0.6
          monster_kinds: [
            gnome, gnome, gnome, gnome, gnome, gnome, gnome, gnome lord, gnome lord, gnomish wizard,
            dwarf, dwarf, dwarf, hobbit, random, random,
          ]
          item_kinds: [random]
          trap_kinds: [random]
    - name: puzzles
student:
  network: wide
  network_options: {width: 896, memory_size: 448, recurrent_layers: 2, crossings: true}
  slots: 1024
  groups: 4
  precision: bf16
  minibatch: 8192
  learning_rate: 1.5e-3
eval:
  curve_points: 0
