"""Students. The tables give each network its name in a config."""

NETWORKS = {
    "small": "ued.students.torch.small:Small",
    "wide": "ued.students.torch.wide:Wide",
    "resnet": "ued.students.torch.resnet:Resnet",
    "relational": "ued.students.torch.relational:Relational",
    "terminal": "ued.students.torch.terminal:Terminal",
}
JAX_NETWORKS = {
    "small": "ued.students.jax.recurrent:Small",
    "lstm": "ued.students.jax.recurrent:Lstm",
    "resnet": "ued.students.jax.relational:Resnet",
    "relational": "ued.students.jax.relational:Relational",
    "relational_units": "ued.students.jax.units:RelationalUnits",
    "pooled_units": "ued.students.jax.units:PooledUnits",
}
