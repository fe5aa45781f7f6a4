"""Options and arguments that several commands share, and the examples at the end of their help."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else, on standard output.")]
Calendar = Annotated[
    str | None, typer.Option(help="plain (the default), full-moon, new-moon, friday-13, night, midnight or random.")
]
Character = Annotated[str, typer.Option(help="For NetHack: random, a role such as monk, or as in wiz-elf-cha-fem.")]
Network = Annotated[str | None, typer.Option(help="file.py:Name of the student's custom network.")]
Features = Annotated[list[str] | None, typer.Option("--feature", help="file.py:name of each of its custom features.")]
Levels = Annotated[str | None, typer.Option(help="The run's custom levels: a level space, or a config that holds one.")]
ConfigArguments = Annotated[list[str] | None, typer.Argument(metavar="[PRESET or FILE.yaml] [key=value ...]")]
RunFolder = Annotated[Path | None, typer.Option(help="The run folder. By default, a new one under runs/.")]
Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="HOST:PORT of a Ray cluster, or auto.")]
Parallel = Annotated[int | None, typer.Option(min=1, help="Local runs at once. By default, as many as fit.")]
Math = Annotated[bool, typer.Option("--math", help="Set what lies between a label's dollar signs as a formula.")]
EXAMPLES = {
    "ued": (
        "ued train lava --out runs/lava",
        "ued eval pretrained",
        "ued benchmark skills teacher.name=my_teacher.py:Mine --out runs/mine",
        "ued list plr",
    ),
    "train": (
        "ued train",
        "ued train puzzles teacher.name=dr",
        "ued train maze teacher.name=accel steps=5M seed=1 --out runs/accel",
        "ued train lava teacher.name=plr teacher.score=l1 'label=PLR with L1'",
    ),
    "resume": ("ued resume runs/accel", "ued resume runs/accel steps=10M"),
    "eval": (
        "ued eval pretrained --suite minihack",
        "ued eval runs/accel --suite maze --snapshots --greedy --save",
        "ued eval runs/accel --suite worst-case --save",
    ),
    "list": ("ued list", "ued list accel", "ued list descent"),
    "report": ("ued report runs/study --out study.html",),
    "compare": (
        "ued compare runs/study --out table.tex",
        "ued compare runs/study --format scores --out tidy.csv",
        "ued compare runs/mine baselines:skills",
    ),
    "plot": (
        "ued plot runs/study --out curves.pdf",
        "ued plot runs/study --metric return --metric walls --width 6.75 --out training.svg",
        "ued plot runs/study --kind scores --suite maze --out scores.png",
        "ued plot runs/mine baselines:skills/frontier,dr --kind skills --width 6.75 --out skills.pdf",
        "ued plot baselines:nethack --kind scores --suite nethack --reference scripted=7.25 --out depth.pdf",
    ),
    "benchmark": (
        "ued benchmark --list",
        "ued benchmark skills-val teacher.name=my_teacher.py:Mine teacher.tries=2 --out runs/mine",
        "ued benchmark mazes teacher.name=plr teacher.score=l1 --label 'PLR with L1' --out runs/l1",
    ),
    "sweep": ("ued sweep experiments/lava.yaml --out runs/study",),
    "audit": ("ued audit runs/accel --count 100 --save",),
    "replay": (
        "ued replay pretrained --game 3",
        "ued replay pretrained-descent --game 3 --last 30 --step",
        "ued replay runs/accel --suite maze --gif maze.gif",
    ),
}


def split_config(arguments: list[str] | None) -> list[Any]:
    """The preset or file, or None, and then the overrides."""
    given = arguments or []
    return given if given and ("=" not in given[0] or os.path.isfile(given[0])) else [None, *given]


def examples(command: str) -> str:
    """\\b keeps click from rewrapping the lines."""
    return "\b\nExamples:\n" + "\n".join(f"  {line}" for line in EXAMPLES[command])
