"""The commands that turn run folders into reports, tables and figures."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import ued
from ued.cli.options import Features, Json, Levels, Math, Network, Parallel, Ray, examples
from ued.cli.tables import print_comparison, print_table
from ued.core import InputError, UedError
from ued.core.errors import unknown

app = typer.Typer()
Folders = Annotated[
    list[Path],
    typer.Argument(
        metavar="DIR ...", help="Runs, folders that hold them, a benchmark's results.json, or baselines:NAME."
    ),
]


@app.command(epilog=examples("report"))
def report(folders: Folders, out: Annotated[Path, typer.Option(metavar="FILE.html")] = Path("report.html")) -> None:
    """Write one HTML file for a run, a comparison of several, a shipped student or a stored evaluation."""
    print(f"The report is in {ued.write_report(*folders, out=out)}")


@app.command(epilog=examples("compare"))
def compare(
    folders: Folders,
    form: Annotated[
        str | None, typer.Option("--format", help="csv, markdown or latex; or scores or curves, for tidy CSV.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A .csv, .md or .tex file to write.")] = None,
    metric: Annotated[str | None, typer.Option(help="Such as score or progression.")] = None,
    baseline: Annotated[str | None, typer.Option(help="The method that the others are measured against.")] = None,
    intervals: Annotated[str, typer.Option(help="t, or bootstrap for rliable's, which need many seeds.")] = "t",
    math: Math = False,
) -> None:
    """Compare methods, with intervals over training seeds."""
    from ued.analysis.comparing.tables import FORMATS, SIGNATURES, SUFFIXES
    from ued.io.atomic import write_atomically
    from ued.io.paths import check_replaceable

    if out and not form and not (form := SUFFIXES.get(out.suffix.lower())):
        raise InputError(f"name a file that ends in {', '.join(SUFFIXES)}, or give --format")
    if form and form.lower() not in FORMATS:
        raise unknown("format", form, FORMATS)
    if math and str(form).lower() != "latex":
        raise InputError("--math is for LaTeX. Add --out FILE.tex or --format latex.")
    if out:
        check_replaceable(out, SIGNATURES)
    comparison = ued.compare(*folders, metric=metric, baseline=baseline, intervals=intervals.lower())
    if not comparison.rows and str(form).lower() != "curves":
        raise InputError("none of these runs has been evaluated. Use: ued eval DIR --save")
    if not form:
        return print_comparison(comparison)
    text = comparison.latex(math) if math else FORMATS[form.lower()](comparison)
    if out:
        write_atomically(out, text)
    else:
        print(text, end="")


@app.command(epilog=examples("plot"))
def plot(
    folders: Folders,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .pdf, .svg or .png file.")] = Path("figure.pdf"),
    kind: Annotated[
        str,
        typer.Option(
            help="curves, skills (a curve of each), scores (the final ones), profiles (of those) or worst (cases)."
        ),
    ] = "curves",
    metric: Annotated[list[str] | None, typer.Option(help="What to draw. For curves it may be repeated.")] = None,
    suite: Annotated[list[str] | None, typer.Option(help="By default all. It may be repeated.")] = None,
    width: Annotated[float, typer.Option(help="In inches. The default is a paper's column.")] = 3.25,
    reference: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A line across each panel. It may be repeated.")
    ] = None,
    math: Math = False,
) -> None:
    """Draw a figure for a paper, with 95% intervals."""
    references = {name: value for name, _, value in (each.rpartition("=") for each in reference or ())}
    ued.plot(
        *folders, out=out, kind=kind.lower(), metric=metric, suite=suite, width=width, references=references, math=math
    )
    print(f"The figure is in {out}")


@app.command(epilog=examples("audit"))
def audit(
    folder: Annotated[Path, typer.Argument(metavar="RUN")],
    score: Annotated[
        list[str] | None, typer.Option(help="file.py:function of your own score. May be repeated.")
    ] = None,
    count: Annotated[int, typer.Option(help="Random levels to rank.")] = 200,
    episodes: Annotated[int, typer.Option(help="Episodes of each level that a score sees.")] = 4,
    truth_episodes: Annotated[int, typer.Option(help="Other episodes, which measure the truth.")] = 12,
    train_steps: Annotated[int, typer.Option(help="Also train this long on each score's top tenth, and validate.")] = 0,
    network: Network = None,
    features: Features = None,
    levels: Levels = None,
    save: Annotated[bool, typer.Option("--save", help="Add the audit to the run folder and its report.")] = False,
    as_json: Json = False,
) -> None:
    """Show how well each score ranks levels by true regret and by learnability, through training."""
    from ued.analysis.evaluating.audit_tables import audit_tables, describe_audit
    from ued.runs.folder import BusyError, locked
    from ued.runs.results import save_audit

    run = ued.Run(folder)
    student = run.weights_digest
    if save and not run.is_trained:
        raise InputError("--save needs a finished run. For any other, redirect the output of --json.")
    sizes = {"count": count, "episodes": episodes, "truth_episodes": truth_episodes, "train_steps": train_steps}
    found = ued.audit(
        folder, score or (), network=network, levels=levels, features=features or (), progress=True, **sizes
    )
    if as_json:
        print(json.dumps(found))
    else:
        print(describe_audit(found))
        for title, (header, *rows) in audit_tables(found).items():
            print(f"\n{title}")
            print_table(header, rows)
    if save:
        print(f"Saved as {save_audit(run, found, student)}", file=sys.stderr)
        with suppress(BusyError), locked(run):
            ued.write_report(run, out=run.report_file)


@app.command(epilog=examples("sweep"))
def sweep(
    file: Annotated[Path, typer.Argument(metavar="FILE.yaml")],
    out: Annotated[Path, typer.Option(help="The folder of runs. Rerunning skips those that are finished.")],
    ray: Ray = None,
    parallel: Parallel = None,
) -> None:
    """Run teachers × settings × seeds, and compare them."""
    result = ued.sweep(file, out=out, ray=ray, parallel=parallel)
    if result.comparison:
        print_comparison(result.comparison)
        print(f"The report is in {out / 'report.html'}")
    if result.failures:
        raise UedError(f"{len(result.failures)} runs failed: {', '.join(result.failures)}. Run again to retry them.")
