"""Trains towards six levels of our own and seven of MiniHack's tasks, with hints and with `dr`. It resumes.

python experiments/hints.py DIR

That takes about 40 minutes of two cores, and writes results/hints.json and docs/hints.png.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import DEVNULL, run
from typing import NamedTuple

import ued

ROOT = Path(__file__).parents[1]
TEACHERS = "frontier", "dr"
SHARED = (
    "workers=1",
    "snapshots=0",
    "eval.suites=[unseen]",
    "eval.episodes=100",
    "eval.curve_points=0",
    "eval.random=false",
)


class Target(NamedTuple):
    name: str
    steps: int
    seeds: int
    keys: tuple[str, ...] = ()  # for both teachers

    @property
    def levels(self) -> str:
        return str(ROOT / "examples" / "levels" / self.name) if ".des" in self.name else f"MiniHack-{self.name}-v0"


TARGETS = [
    *(Target(f"{name}.des", 800_000, 1) for name in ("detour", "gauntlet", "mine", "moat", "tomb", "vault")),
    Target("River-MonsterLava", 2_000_000, 3, ("student.log_barrier=0.003",)),
    Target("WoD-Hard-Full", 500_000, 3),
    *(Target(name, 400_000, 3) for name in ("LavaCross-Full", "KeyRoom-S15", "MultiRoom-N4-Locked")),
    *(Target(name, 400_000, 3) for name in ("WoD-Pro-Full", "Quest-Hard")),
]


def solve_rate(folder: Path, target: Target, teacher: str, seed: int) -> float:
    out = ued.Run(folder / f"{target.name}-{teacher}-{seed}")
    keys = f"levels.name={target.levels}", f"steps={target.steps}", f"teacher.name={teacher}", f"seed={seed}"
    command = ["train", "puzzles", *keys, *SHARED, *target.keys, "--out"]
    if not out.report_file.exists():
        job = ["resume"] if out.config_file.exists() else command
        run([sys.executable, "-m", "ued", *job, str(out.path)], check=True, stdout=DEVNULL, stderr=DEVNULL)
    return float(out.evaluations["unseen"]["summary"]["solved"])


def draw(folder: Path) -> None:
    from matplotlib.figure import Figure

    rows = ued.Run(folder).metrics
    steps = [row["steps"] / 1000 for row in rows]
    names = [key for key in rows[-1] if key.startswith("teacher/needs ") and any(row[key] >= 0.5 for row in rows)]
    names.sort(key=lambda key: max(place for place, row in enumerate(rows) if row[key] >= 0.5))
    figure = Figure((7, 3.6), layout="constrained")
    rate, needs = figure.subplots(2, sharex=True)
    rate.plot(steps, [100 * row["teacher/solved_with_no_hint"] for row in rows], color="#0072b2")
    rate.set_ylabel("solved with\nno hint (%)")
    for place, key in enumerate(names):
        is_needed = [row[key] >= 0.5 for row in rows]
        needs.fill_between(steps, place - 0.35, place + 0.35, is_needed, step="mid", color="#d55e00")
    needs.set_yticks(range(len(names)), [key.removeprefix("teacher/") for key in names])
    needs.set_xlabel("thousands of steps")
    for axes in (rate, needs):
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(ROOT / "docs" / "hints.png", dpi=110)


def main() -> None:
    folder = Path(sys.argv[1])
    with ThreadPoolExecutor(2) as pool:
        jobs = {
            (target, teacher): [pool.submit(solve_rate, folder, target, teacher, seed) for seed in range(target.seeds)]
            for target in TARGETS
            for teacher in TEACHERS
        }
    results = {
        target.name: {"steps": target.steps} | {each: [job.result() for job in jobs[target, each]] for each in TEACHERS}
        for target in TARGETS
    }
    (ROOT / "experiments" / "results" / "hints.json").write_text(json.dumps(results, indent=1) + "\n")
    draw(folder / "tomb.des-frontier-0")


if __name__ == "__main__":
    main()
