"""`ued level`: check, show and export levels."""

import functools
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import typer

from ued.core import InputError
from ued.io.paths import MAKER, check_replaceable
from ued.io.text import read_text
from ued.worlds.traits import des_of, floors_of, has_des, has_picture

app = typer.Typer(help="Check, show and export levels.", no_args_is_help=True, rich_markup_mode=None)

Seed = Annotated[int, typer.Option(min=0, max=2**63, help="Decides the level's random parts.")]


def _load(files: list[Path]) -> list[Any]:
    from ued.levels.domains import all_domains, space_for
    from ued.levels.minihack.des import load_levels

    def domain_of(file: Path) -> Any:
        """Level text may be saved under any name, such as level.txt."""
        domain = all_domains().get(space_for(file) or "")
        return None if domain and file.is_file() and "ENDMAP" in read_text(file) else domain

    groups = [(domain, list(group)) for domain, group in groupby(files, domain_of)]
    return [level for domain, group in groups for level in (domain(path=group).files if domain else load_levels(group))]


def _check_picture_name(png: Path | None) -> None:
    if png and png.suffix.lower() != ".png":
        raise InputError(f"the picture's name must end in .png, and is {png}")
    if png:
        check_replaceable(png)


@functools.lru_cache(1)
def _glyphs_of(level: Any, seed: int) -> Any:
    from ued.levels.minihack.des.trial import Trial
    from ued.nethack.observe.pictures import stack

    with Trial() as trial:
        return stack([trial.reveal(floor, seed) for floor in floors_of(level)])


def _draw(level: Any, seed: int, png: Path) -> None:
    from PIL import Image, PngImagePlugin

    from ued.nethack.observe.pictures import as_image

    picture = as_image(_glyphs_of(level, seed)) if has_des(level) else Image.fromarray(level.picture())
    png.parent.mkdir(parents=True, exist_ok=True)
    facts = PngImagePlugin.PngInfo()
    facts.add_text("Software", MAKER)
    picture.save(png, pnginfo=facts)


@app.command()
def check(files: Annotated[list[Path], typer.Argument(metavar="FILE or FOLDER ...")]) -> None:
    """Load .des levels, mazes or tracks, or exit with status 2 and the line and the cause."""
    for level in _load(files):
        print(f"{level.name}: ok")


@app.command()
def show(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    png: Annotated[Path | None, typer.Option("--png", "--out", help="Also draw it.")] = None,
    seed: Seed = 0,
) -> None:
    """Print the whole map as the game builds it."""
    if file.is_dir():
        raise InputError(f"{file} is a folder; name one file in it")
    _check_picture_name(png)
    levels = _load([file])
    if has_des(levels[0]):
        from ued.nethack.observe.pictures import as_text

        print(as_text(_glyphs_of(levels[0], seed)))
    else:
        print("\n\n".join(map(str, levels)))
    if png:
        _draw(levels[0], seed, png)


@app.command()
def sample(
    space: Annotated[str, typer.Argument(help="A level space; see `ued list`.")],
    keys: Annotated[list[str] | None, typer.Argument(metavar="[key=value ...]")] = None,
    seed: Seed = 0,
    png: Annotated[Path | None, typer.Option("--png", help="Also draw it.")] = None,
) -> None:
    """Print a level of a space as text: .des that stock MiniHack plays, a maze, a centre line or a room."""
    from ued.config.components import component
    from ued.config.layers import parse_overrides
    from ued.config.plugins import SPACE
    from ued.core.seeds import stream

    _check_picture_name(png)
    given = parse_overrides([f"levels.{key.removeprefix('levels.')}" for key in keys or ()]).get("levels", {})
    level = component(SPACE, given | {"name": space}, "levels")().sample(stream(seed, "sample"))
    if not (has_des(level) or has_picture(level)):
        raise InputError(f"the levels of '{space}' have no text form")
    print(des_of(level) if has_des(level) else f"{level}\n", end="")
    if png:
        _draw(level, seed, png)
