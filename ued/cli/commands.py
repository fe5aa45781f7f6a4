"""The commands. Each imports what it needs when it runs, so that help and errors come quickly."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import ued
from ued.cli import benchmarks as benchmark_commands
from ued.cli import imitation as imitation_commands
from ued.cli import levels as level_commands
from ued.cli import replays as replay_commands
from ued.cli import results as result_commands
from ued.cli.options import (
    Calendar,
    Character,
    ConfigArguments,
    Features,
    Json,
    Levels,
    Network,
    RunFolder,
    examples,
    split_config,
)
from ued.cli.tables import print_evaluation, print_run, print_step_time, print_table
from ued.core import InputError
from ued.core.ranges import MAX_GAMES
from ued.core.rule_versions import LATEST_RULES
from ued.nethack.start import VALKYRIE

app = typer.Typer(
    help="Teachers make MiniHack levels, a student learns them, and full NetHack is the test.",
    epilog=examples("ued"),
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(level_commands.app, name="level")
app.add_typer(imitation_commands.app)
app.add_typer(benchmark_commands.app)
app.add_typer(result_commands.app)
app.add_typer(replay_commands.app)


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"ued {ued.__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


@app.command(epilog=examples("train"))
def train(arguments: ConfigArguments = None, out: RunFolder = None) -> None:
    """Train a student, evaluate it, and write the run folder. `ued list NAME` shows a teacher's or a space's keys."""
    source, *overrides = split_config(arguments)
    print_run(ued.train(source, *overrides, out=out))


@app.command(epilog=examples("resume"))
def resume(
    folder: Path, overrides: Annotated[list[str] | None, typer.Argument(metavar="[key=value ...]")] = None
) -> None:
    """Continue a stopped run, or extend one with steps=N."""
    print_run(ued.resume(folder, *(overrides or ())))


@app.command("eval", epilog=examples("eval"))
def evaluate(
    agent: Annotated[
        str,
        typer.Argument(
            help="A run folder, a snapshot, pretrained[-descent], random, scripted[-items] or file.py:Class."
        ),
    ],
    suite: Annotated[
        str, typer.Option(help="A name from `ued list`, a level file or folder, or file.py:Name.")
    ] = "nethack-val",
    episodes: Annotated[int | None, typer.Option(help="By default, the suite's own number.")] = None,
    calendar: Calendar = None,
    character: Character = VALKYRIE,
    workers: Annotated[int, typer.Option(help="Processes that play; the games do not depend on it.")] = 2,
    network: Network = None,
    features: Features = None,
    levels: Levels = None,
    actions: Annotated[
        str | None, typer.Option(help="compact, keyboard or items. By default, the agent's own.")
    ] = None,
    verbs: Annotated[str | None, typer.Option(help="Mask the other verbs of items, as in wear,eat,pick-up.")] = None,
    rules: Annotated[int, typer.Option(help="An earlier version of the rules repeats old results.")] = LATEST_RULES,
    greedy: Annotated[bool, typer.Option("--greedy", help="Always take the likeliest action.")] = False,
    snapshots: Annotated[bool, typer.Option("--snapshots", help="Also play each of the run's snapshots.")] = False,
    save: Annotated[bool, typer.Option("--save", help="Add the result to the run folder and its report.")] = False,
    as_json: Json = False,
) -> None:
    """Play an agent on a held-out suite."""
    from ued.analysis.evaluating.agents import run_of
    from ued.runs.folder import BusyError, locked
    from ued.runs.inputs import KeptInputs
    from ued.runs.results import save_evaluation

    run = run_of(agent)
    if save and not run.is_trained:
        raise InputError("--save needs a finished run as the agent. For any other, redirect the output of --json.")
    if save and verbs is not None:
        raise InputError("--save keeps a run's own results, and --verbs changes them. Redirect the output of --json.")
    evaluation = ued.evaluate(
        agent,
        suite,
        episodes=episodes,
        calendar=calendar or "plain",
        character=character,
        workers=workers,
        network=network,
        levels=levels,
        actions=actions,
        progress=True,
        rules=rules,
        verbs=verbs,
        greedy=greedy,
        snapshots=snapshots,
        features=features or (),
    )
    if as_json:
        print(json.dumps(evaluation))
    else:
        print_evaluation(evaluation, agent)
    if save:
        print(f"Saved as {save_evaluation(run, evaluation)}", file=sys.stderr)
        with suppress(BusyError), locked(run):  # a run that is being extended writes its own report
            KeptInputs(run).keep(evaluation["source"])
            ued.write_report(run, out=run.report_file)


@app.command("list", epilog=examples("list"))
def list_installed(name: Annotated[str | None, typer.Argument(help="One of them, or file.py:Name.")] = None) -> None:
    """Show the presets, teachers, scores, level spaces, networks and suites, or the keys of one."""
    from ued.cli.listing import print_installed, print_one

    if name is None:
        print_installed()
    else:
        print_one(name)


@app.command()
def bench(
    arguments: ConfigArguments = None,
    games: Annotated[int, typer.Option(min=1, max=MAX_GAMES // 2, help="Games per worker.")] = 16,
    rounds: Annotated[int, typer.Option(min=1, help="Times that each contender is timed, in turn.")] = 5,
    as_json: Json = False,
) -> None:
    """Time the engine against its rivals, and each part of a training step. With a config, only its step."""
    from ued.benchmarks.speed import measure_speed
    from ued.config import load_config
    from ued.training.profile import profile_steps

    source, *overrides = split_config(arguments)
    config = load_config(source or "dungeon", *overrides)
    figures = {} if arguments else measure_speed(games, rounds)
    step = profile_steps(config, 2 * rounds)
    if as_json:
        return print(json.dumps(figures | {"step": step}))
    if figures:
        print_table(["figure", "value"], ([name, f"{value:,}"] for name, value in figures.items()))
    print_step_time(step)
