"""Made the runs beside it, with the code of commit 84f9a59."""

import shutil
from pathlib import Path

import ued

HERE = Path(__file__).parent.absolute()
SIZE = ("steps=1500", "workers=1", "snapshots=0", "student.slots=6", "student.rollout=32", "student.minibatch=96")
NETWORK = "student.network_options={width: 4, memory_size: 4}"
LEVELS = ("levels.max_rooms=2", "levels.width=24", "levels.height=12", "levels.max_floors=2", "levels.patience=60")
GAMES = "eval={episodes: 3, suites: [unseen], curve_points: 0, random: false}"

for teacher in ("dr", "credit"):
    keys = (*SIZE, NETWORK, GAMES, *LEVELS, "levels.characters=[archeologist, samurai]", f"teacher.name={teacher}")
    run = ued.train("descent", *keys, out=HERE / teacher)
    shutil.rmtree(run.path / "tensorboard")
    for file in (run.report_file, run.provenance_file, *sorted(run.checkpoints.iterdir())[:-1]):
        file.unlink()
