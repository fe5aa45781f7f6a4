"""Options that several commands share."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else, on standard output.")]
Calendar = Annotated[
    str | None, typer.Option(help="plain (the default), full-moon, new-moon, friday-13, night, midnight or random.")
]
Character = Annotated[str, typer.Option(help="For NetHack: random, a role such as monk, or as in wiz-elf-cha-fem.")]
Network = Annotated[str | None, typer.Option(help="file.py:Name of the student's custom network.")]
Levels = Annotated[str | None, typer.Option(help="The run's custom levels: a level space, or a config that holds one.")]
