# Box-World in the paper's room, for a GPU. The relational network is widened to its control's 244k weights.
preset: boxworld-published
config:
  student.network_options: {extent: 4}
  eval: {suites: [unseen, boxworld-pairs, boxworld-6, boxworld-8, boxworld-10]}
teachers:
  - {name: dr, config: {label: relational, student.network_options.width: 267}}
  - {name: dr, config: {label: resnet, student.network: resnet}}
seeds: 5
