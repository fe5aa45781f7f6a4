# The default run, three times. Domain randomisation beside it has the same budget and settings.
teachers: [accel, dr]
seeds: 3
