# Any JaxUED environment, by default its maze, compiled in JAX: set levels.env. About ten minutes on two cores.
preset: maze
levels:
  name: jaxued
eval:
  suites: [seen, unseen]
  curve_suite: unseen-val
