"""`ued level`: check, show and export levels."""

from pathlib import Path
from typing import Annotated

import typer

from ued.core import InputError

app = typer.Typer(help="Check, show and export MiniHack levels.", no_args_is_help=True, rich_markup_mode=None)

Seed = Annotated[int, typer.Option(min=0, max=2**63, help="Decides the level's random parts.")]


@app.command()
def check(files: Annotated[list[Path], typer.Argument(metavar="FILE.des or FOLDER ...")]) -> None:
    """Compile and load levels, or exit with status 2 and the line and the cause."""
    from ued.levels.minihack.des import load_levels

    for level in load_levels(files):
        print(f"{level.name}: ok")


@app.command()
def show(
    file: Annotated[Path, typer.Argument(metavar="FILE.des")],
    png: Annotated[Path | None, typer.Option("--png", "--out", help="Also draw it in NetHack's tiles.")] = None,
    seed: Seed = 0,
) -> None:
    """Print the whole map as the game builds it."""
    from ued.levels.minihack.des import load_levels
    from ued.levels.minihack.des.trial import Trial
    from ued.nethack.pictures import as_image, as_text, trim

    if file.is_dir():
        raise InputError(f"{file} is a folder; name one .des file in it")
    if png and png.suffix.lower() != ".png":
        raise InputError(f"the picture's name must end in .png, and is {png}")
    (level,) = load_levels(file)
    with Trial() as trial:
        glyphs = trim(trial.reveal(level, seed))
    print(as_text(glyphs))
    if png:
        png.parent.mkdir(parents=True, exist_ok=True)
        as_image(glyphs).save(png)


@app.command()
def sample(
    space: Annotated[str, typer.Argument(help="A level space; see `ued list`.")],
    keys: Annotated[list[str] | None, typer.Argument(metavar="[key=value ...]")] = None,
    seed: Seed = 0,
) -> None:
    """Print a level of a space as .des text that stock MiniHack plays."""
    from ued.config.components import component
    from ued.config.layers import parse_overrides
    from ued.config.plugins import SPACE
    from ued.core.seeds import stream

    given = parse_overrides([f"levels.{key.removeprefix('levels.')}" for key in keys or ()]).get("levels", {})
    level = component(SPACE, given | {"name": space}, "levels")().sample(stream(seed, "sample"))
    if not hasattr(level, "to_des"):
        raise InputError(f"the levels of '{space}' are not MiniHack levels")
    print(level.to_des(), end="")
