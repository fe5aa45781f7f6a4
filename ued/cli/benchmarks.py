"""`ued benchmark`."""

import json
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

import ued
from ued.cli.options import Math, Parallel, Ray, examples
from ued.core import InputError

app = typer.Typer()


def _as_overrides(teacher: Mapping[str, Any]) -> str:
    texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in teacher.items()}
    return shlex.join(f"teacher.{key}={text}" for key, text in texts.items())


def _print_protocols(name: str | None) -> None:
    from ued.benchmarks.protocols import PROTOCOLS, find_protocol
    from ued.runs.records import read_record

    for protocol in [find_protocol(name)] if name else PROTOCOLS.values():
        print(f"{protocol.title}: {protocol.description}")
        for baseline, file in protocol.baseline_files().items():
            print(f"  {baseline:<26}{_as_overrides(read_record(file)['teacher'])}")
    print(
        "\nEach has a form for tuning, such as skills-val. Under each are its baselines, and the keys that repeat them."
    )


@app.command(epilog=examples("benchmark"))
def benchmark(
    name: Annotated[
        str | None, typer.Argument(help="skills, nethack or mazes; for tuning, skills-val and so on.")
    ] = None,
    overrides: Annotated[list[str] | None, typer.Argument(metavar="[teacher.KEY=value ...]")] = None,
    out: Annotated[Path | None, typer.Option(help="The folder of its runs. Rerunning resumes them.")] = None,
    label: Annotated[str | None, typer.Option(help="The teacher's name in tables and figures.")] = None,
    math: Math = False,
    ray: Ray = None,
    parallel: Parallel = None,
    is_listing: Annotated[bool, typer.Option("--list", help="Show the benchmarks and their baselines.")] = False,
) -> None:
    """Run a teacher under a fixed protocol, and rank it among the built-in teachers."""
    if is_listing:
        return _print_protocols(name)
    if name is None or "=" in name:
        raise InputError("name a benchmark first, as in: ued benchmark skills teacher.name=plr. --list shows them.")
    result = ued.benchmark(name, *(overrides or ()), out=out, label=label, math=math, ray=ray, parallel=parallel)
    print(result.ranking.text())
    print(f"The same as LaTeX and as a figure, the runs and their report.html are in {result.path}")
