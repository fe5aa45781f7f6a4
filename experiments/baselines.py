"""Runs the baselines of a benchmark, and stores their results in the package. It resumes.

python experiments/baselines.py BENCHMARK DIR [NAME ...]    # by default, those that are lacking
"""

import shutil
import sys
from pathlib import Path
from typing import Any

import ued
from ued.benchmarks.protocols import BASELINES, PROTOCOLS
from ued.runs.records import read_record
from ued.sweeps.benchmark import RESULTS_FILE
from ued.teachers import TEACHERS

Keys = dict[str, Any]
_BUFFERED = ("plr", "robust_plr", "accel", "relay", "repaired", "disagreement", "cenie")
# At the papers' temperature of 0.3, about three levels take most replays.
_ON_PUZZLES: dict[str, Keys] = {name: {"temperature": 1} for name in _BUFFERED}
_ON_PUZZLES["accel"] |= {"start": "sample"}
_ON_PUZZLES["frontier_by_solve_rate"] = {"name": "frontier", "signal": "solve_rate"}
_ON_MAZES: dict[str, Keys] = {name: {"temperature": 1, "min_fill": 0.02} for name in _BUFFERED}
for _name in ("plr", "robust_plr", "repaired", "cenie", "accel"):
    _ON_MAZES[_name] |= {"score": "maxmc"}
for _name in ("robust_plr", "repaired"):
    _ON_MAZES[_name] |= {"replay_probability": 0.5}
for _name in ("paired", "minimax", "repaired"):  # in batches of 32, the designer costs several times the student
    _ON_MAZES[_name] = _ON_MAZES.get(_name, {}) | {"designer_batch": 128}
_ON_MAZES["accel"] |= {"start": "sample"}
_ON_MAZES["frontier"] = {"patience": 1_000_000, "window": 100, "slack": 0.01}  # as in the preset boxworld
_ON_MAZES |= {
    name: {"candidates": 1000, "keep": 100, "train_tasks": 6400} for name in ("sfl", "generalised_learnability")
}
_ALONE = [name for name in TEACHERS if name not in ("staged", "mixture")]  # those two only combine others


def _teachers(names: list[str], keys: dict[str, Keys]) -> dict[str, Keys]:
    return {name: {"name": name} | keys.get(name, {}) for name in names}


TEACHERS_OF = {
    "skills": _teachers([*_ALONE, "frontier_by_solve_rate"], _ON_PUZZLES),
    "nethack": _teachers(["frontier", "dr"], {}),
    "mazes": _teachers(_ALONE, _ON_MAZES),
}


def lacking(benchmark: str) -> list[str]:
    protocol = PROTOCOLS[benchmark]
    files = protocol.baseline_files()
    current = {name for name, file in files.items() if read_record(file)["protocol_version"] == protocol.version}
    return [name for name in TEACHERS_OF[benchmark] if name not in current]


def main() -> None:
    benchmark, folder, *names = sys.argv[1:]
    for name in names or lacking(benchmark):
        out = Path(folder, benchmark, name)
        for form in (f"{benchmark}-val", benchmark):
            result = ued.benchmark(form, teacher=TEACHERS_OF[benchmark][name], label=name, out=out)
        print(result.ranking.text())
        (BASELINES / benchmark).mkdir(parents=True, exist_ok=True)
        shutil.copy(out / RESULTS_FILE, BASELINES / benchmark / f"{name}.json")


if __name__ == "__main__":
    main()
