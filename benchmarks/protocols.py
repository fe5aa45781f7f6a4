"""The fixed protocols on which teachers are ranked, and where the results of the built-in teachers lie.

A change that alters a protocol's results raises its version, and its baselines are then run again.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ued.benchmarks.suites import VALIDATION
from ued.core.errors import unknown

BASELINES = Path(__file__).with_name("baselines")
SEEDS = 5
_COMMON = {"snapshots": 0, "eval.random": False}


@dataclass(frozen=True)
class BenchmarkProtocol:
    name: str
    version: int
    description: str
    preset: str
    keys: Mapping[str, Any]
    test_suites: Mapping[str, int]  # the games of each
    validation_suites: Mapping[str, int]
    is_validation: bool = False

    @property
    def suites(self) -> list[str]:
        return list(self.validation_suites if self.is_validation else self.test_suites)

    @property
    def title(self) -> str:
        return f"{self.name}{VALIDATION * self.is_validation}, version {self.version}"

    def baseline_files(self) -> dict[str, Path]:
        return {file.stem: file for file in sorted((BASELINES / self.name).glob("*.json"))}

    def sweep_of(self, teacher: Mapping[str, Any], label: str) -> dict[str, Any]:
        """What a sweep's file would hold."""
        config = {**_COMMON, **self.keys, "eval.suites": self.suites, "teacher": teacher, "label": label}
        return {"preset": self.preset, "config": config, "seeds": SEEDS}


_ALL = (
    BenchmarkProtocol(
        name="skills",
        version=1,
        description="1.3M steps of puzzles, judged on MiniHack's 29 skill tasks. About 10 minutes of two cores.",
        preset="puzzles",
        keys={"eval.curve_episodes": 116},
        test_suites={"minihack-skills": 580},
        validation_suites={"minihack-skills-val": 580},
    ),
    BenchmarkProtocol(
        name="nethack",
        version=1,
        description="6.5M steps of floors and puzzles, judged on full NetHack and the skills. About half an hour.",
        preset="frontier",
        keys={"eval.curve_episodes": 116},
        test_suites={"nethack": 256, "minihack-skills": 580},
        validation_suites={"nethack-val": 256, "minihack-skills-val": 580},
    ),
    BenchmarkProtocol(
        name="mazes",
        version=1,
        description="40M steps of mazes with 25 walls, judged on JaxUED's eight mazes and ours. About 15 minutes.",
        preset="maze",
        keys={
            "checkpoint_every": 10_000_000,
            "levels.walls": 25,
            "student.network_options": {"width": 32, "memory_size": 32},
            "student.optimiser": "adam",
            "student.entropy": 0.01,
        },
        test_suites={"maze-standard": 104, "maze": 256},
        validation_suites={"maze-val": 256},  # eight mazes can have no twin
    ),
)
PROTOCOLS = {protocol.name: protocol for protocol in _ALL}


def find_protocol(name: str) -> BenchmarkProtocol:
    """Each has a form for tuning, such as skills-val."""
    spelt = name.strip().lower()
    if (base := spelt.removesuffix(VALIDATION)) not in PROTOCOLS:
        raise unknown("benchmark", name, [known + twin for known in PROTOCOLS for twin in ("", VALIDATION)])
    return replace(PROTOCOLS[base], is_validation=base != spelt)
