"""`ued record` and `ued imitate`."""

import os
from pathlib import Path
from typing import Annotated

import typer

import ued
from ued.cli.options import ConfigArguments, Network, RunFolder, split_config
from ued.cli.tables import print_run
from ued.io.paths import unused_folder

app = typer.Typer()


@app.command()
def record(
    agent: Annotated[str, typer.Argument(help="Any agent of `ued eval`.")],
    arguments: ConfigArguments = None,
    out: Annotated[Path | None, typer.Option(help="The folder to write. By default, a new one under runs/.")] = None,
    keys: Annotated[str | None, typer.Option(help="The observations to keep, with commas. By default, all.")] = None,
    driver: Annotated[str | None, typer.Option(help="An agent that plays, while AGENT says what it would do.")] = None,
    network: Network = None,
) -> None:
    """Store an agent's games on random training levels: 500k steps, unless steps=N."""
    out, kept = out or unused_folder("games"), [key.strip().lower() for key in keys.split(",")] if keys else None
    made = ued.record(agent, *split_config(arguments), out=out, observation_keys=kept, driver=driver, network=network)
    print(f"{made['games']:,} games of {made['steps']:,} steps, {made['solve_rate']:.0%} solved, are in {out}")


@app.command()
def imitate(
    arguments: Annotated[list[str], typer.Argument(metavar="FOLDER ... [PRESET or FILE.yaml] [key=value ...]")],
    out: RunFolder = None,
) -> None:
    """Clone recorded games or NLE's ttyrecs, evaluate the clone, and write the run folder."""
    count = next((index for index, name in enumerate(arguments) if index and not os.path.isdir(name)), len(arguments))
    print_run(ued.imitate(arguments[:count], *split_config(arguments[count:]), out=out))
