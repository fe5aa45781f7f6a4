"""Students. The table gives each network its name in a config."""

NETWORKS = {"small": "ued.students.torch.small:Small"}
