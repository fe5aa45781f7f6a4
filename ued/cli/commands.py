"""The commands. Each imports what it needs when it runs, so that help and errors come quickly."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

import ued
from ued.cli import levels as level_commands
from ued.cli import results as result_commands
from ued.cli.options import Calendar, Character, Json, Levels, Network
from ued.cli.tables import print_evaluation, print_installed, print_table
from ued.core import InputError
from ued.nethack.characters import VALKYRIE

app = typer.Typer(
    help="Teachers make MiniHack levels, a student learns them, and full NetHack is the test.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(level_commands.app, name="level")
app.add_typer(result_commands.app)


def _print_run(run: "ued.Run") -> None:
    from ued.results.figures import generalisation_gap

    # The main result goes last, where it stays in view.
    for name, evaluation in sorted(run.evaluations.items(), key=lambda item: item[0] == "nethack"):
        print_evaluation(evaluation, "student")
        if name == "unseen" and (gap := generalisation_gap(run.evaluations)):
            print(f"\n{gap}")
    print(f"\nThe run is in {run.path}; open its report.html")


def _unused_folder(preset: str) -> Path:
    names = (Path("runs") / f"{Path(preset).stem}-{number}" for number in range(1, 10**6))
    return next(name for name in names if not name.exists())


@app.command()
def train(
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[PRESET or FILE.yaml] [key=value ...]")] = None,
    out: Annotated[Path | None, typer.Option(help="The run folder. By default, a new one under runs/.")] = None,
) -> None:
    """Train a student, evaluate it, and write the run folder."""
    overrides = list(arguments or ())
    source = overrides.pop(0) if overrides and ("=" not in overrides[0] or os.path.isfile(overrides[0])) else None
    _print_run(ued.train(source, *overrides, out=out or _unused_folder(source or "dungeon")))


@app.command()
def resume(
    folder: Path, overrides: Annotated[list[str] | None, typer.Argument(metavar="[key=value ...]")] = None
) -> None:
    """Continue a stopped run, or extend one with steps=N."""
    _print_run(ued.resume(folder, *(overrides or ())))


@app.command("eval")
def evaluate(
    agent: Annotated[str, typer.Argument(help="A run folder, random, scripted or file.py:Class.")],
    suite: Annotated[str, typer.Option(help="A name from `ued list`, a level file, or a folder of them.")] = "nethack",
    episodes: Annotated[int | None, typer.Option(help="By default, the suite's own number.")] = None,
    calendar: Calendar = None,
    character: Character = VALKYRIE,
    workers: Annotated[int, typer.Option(help="Processes that play; the games do not depend on it.")] = 2,
    network: Network = None,
    levels: Levels = None,
    save: Annotated[bool, typer.Option("--save", help="Add the result to the run folder and its report.")] = False,
    as_json: Json = False,
) -> None:
    """Play an agent on a held-out suite."""
    from ued.training.evaluation import run_of
    from ued.training.folder import locked, save_evaluation

    run = run_of(agent)
    if save and not run.report_file.exists():
        raise InputError("--save needs a finished run as the agent. For any other, redirect the output of --json.")
    evaluation = ued.evaluate(
        agent,
        suite,
        episodes=episodes,
        calendar=calendar or "plain",
        character=character,
        workers=workers,
        network=network,
        levels=levels,
        progress=True,
    )
    if as_json:
        print(json.dumps(evaluation))
    else:
        print_evaluation(evaluation, agent)
    if save:
        with locked(run):
            save_evaluation(run, evaluation)
            ued.write_report(run, out=run.report_file)


@app.command("list")
def list_installed() -> None:
    """Show the presets, teachers, scores, level spaces, networks and suites that are installed."""
    print_installed()


@app.command()
def bench(
    games: Annotated[int, typer.Option(min=1, help="Games per worker.")] = 16,
    rounds: Annotated[int, typer.Option(min=1, help="Times that each contender is timed, in turn.")] = 5,
    as_json: Json = False,
) -> None:
    """Time the engine against stock MiniHack, against the bare game, and with a second worker."""
    from ued.benchmarks.speed import measure_speed

    figures = measure_speed(games, rounds)
    if as_json:
        print(json.dumps(figures))
    else:
        print_table(["figure", "value"], ([name, f"{value:,}"] for name, value in figures.items()))
