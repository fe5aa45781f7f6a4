"""Logs a run to Weights & Biases, offline: python examples/wandb_offline.py OUT [key=value ...]

Nothing leaves the machine until you run `wandb sync OUT/wandb/latest-run`.
"""

import os
import sys
from pathlib import Path

import ued

os.environ["WANDB_ERROR_REPORTING"] = "false"
import wandb  # reads that variable

out = Path(sys.argv[1])
out.mkdir(parents=True, exist_ok=True)
# Its statistics of the machine may ask a cloud's metadata service.
settings = wandb.Settings(x_disable_stats=True, x_disable_machine_info=True, x_disable_meta=True)

with wandb.init(project="ued", dir=out, mode="offline", settings=settings) as tracker:
    run = ued.train("lava", *sys.argv[2:], out=out / "run", callback=lambda row: tracker.log(row, step=row["steps"]))
    tracker.config.update(run.config)
    for suite, evaluation in run.evaluations.items():
        tracker.summary[suite] = evaluation["summary"][evaluation["headline"]]
