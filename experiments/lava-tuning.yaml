# Ten settings for each teacher, on the validation suite. The winners are in lava.yaml.
preset: lava
config:
  eval: {suites: [lava-val], curve_points: 0}
teachers:
  - {name: dr, config: {reward.step: -0.01, student.entropy: 0.01, student.learning_rate: 1e-3}}
  - {name: dr, config: {reward.step: -0.01, student.entropy: 0.05, student.learning_rate: 1e-3}}
  - {name: dr, config: {reward.step: 0, student.entropy: 0.01, student.learning_rate: 1e-3}}
  - {name: dr, config: {reward.step: 0, student.entropy: 0.05, student.learning_rate: 1e-3}}
  - {name: accel, score: pvl, edits: 5, config: {reward.step: -0.01, student.entropy: 0.01, student.learning_rate: 1e-3}}
  - {name: accel, score: pvl, edits: 5, config: {reward.step: -0.01, student.entropy: 0.05, student.learning_rate: 1e-3}}
  - {name: accel, score: pvl, edits: 5, config: {reward.step: 0, student.entropy: 0.01, student.learning_rate: 1e-3}}
  - {name: accel, score: pvl, edits: 5, config: {reward.step: 0, student.entropy: 0.05, student.learning_rate: 1e-3}}
  # Each teacher's later settings follow up what its earlier ones showed.
  - {name: dr, config: {reward.step: 0, student.entropy: 0.03, student.learning_rate: 1e-3}}
  - {name: dr, config: {reward.step: 0, student.entropy: 0.03, student.learning_rate: 3e-3}}
  - {name: dr, config: {reward.step: 0, student.entropy: 0.1, student.learning_rate: 1e-3}}
  - {name: dr, config: {reward.step: 0, student.entropy: 0.1, student.learning_rate: 3e-3}}
  - {name: accel, score: maxmc, edits: 10, config: {reward.step: -0.01, student.entropy: 0.05, student.learning_rate: 1e-3}}
  - {name: accel, score: maxmc, edits: 10, config: {reward.step: -0.01, student.entropy: 0.05, student.learning_rate: 3e-3}}
  - {name: accel, score: maxmc, edits: 30, config: {reward.step: -0.01, student.entropy: 0.05, student.learning_rate: 1e-3}}
  - {name: accel, score: maxmc, edits: 30, config: {reward.step: -0.01, student.entropy: 0.05, student.learning_rate: 3e-3}}
  - {name: dr, config: {reward.step: 0, student.entropy: 0.015, student.learning_rate: 3e-3}}
  - {name: dr, config: {reward.step: 0, student.entropy: 0.03, student.learning_rate: 6e-3}}
  - {name: accel, score: maxmc, edits: 30, config: {reward.step: 0, student.entropy: 0.03, student.learning_rate: 3e-3}}
  - {name: accel, score: maxmc, edits: 30, temperature: 1, config: {reward.step: 0, student.entropy: 0.03, student.learning_rate: 3e-3}}
seeds: [100]
