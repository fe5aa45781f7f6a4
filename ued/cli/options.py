"""Options and arguments that several commands share."""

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
Levels = Annotated[str | None, typer.Option(help="The run's custom levels: a level space, or a config that holds one.")]
ConfigArguments = Annotated[list[str] | None, typer.Argument(metavar="[PRESET or FILE.yaml] [key=value ...]")]
RunFolder = Annotated[Path | None, typer.Option(help="The run folder. By default, a new one under runs/.")]


def split_config(arguments: list[str] | None) -> list[Any]:
    """The preset or file, or None, and then the overrides."""
    given = arguments or []
    return given if given and ("=" not in given[0] or os.path.isfile(given[0])) else [None, *given]
