"""`ued replay`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ued.cli.options import Calendar, Character, Features, Levels, Network, examples
from ued.core import InputError
from ued.io.paths import check_replaceable
from ued.nethack.start import VALKYRIE

app = typer.Typer()


def _first_frame(actions: int, start: int | None, last: int | None) -> int:
    if start is not None and start > actions:
        raise InputError(f"--start {start:,} is past the end of this game, which took {actions:,} actions")
    return (start or 0) if last is None else max(0, actions - last)


@app.command(epilog=examples("replay"))
def replay(
    agent: Annotated[str, typer.Argument(help="A run folder, an evaluation's .json file, or any agent of `ued eval`.")],
    suite: Annotated[
        str | None, typer.Option(help="By default one that was evaluated, or else for validation.")
    ] = None,
    game: Annotated[int, typer.Option(help="Its number in the suite, from 0.")] = 0,
    last: Annotated[int | None, typer.Option(min=0, metavar="N", help="Only its last N actions.")] = None,
    start: Annotated[int | None, typer.Option(min=0, metavar="N", help="Begin after N actions.")] = None,
    step: Annotated[bool, typer.Option("--step", help="Step and seek with the keys.")] = False,
    gif: Annotated[Path | None, typer.Option(help="Write the game as a GIF.")] = None,
    fps: Annotated[float, typer.Option(min=0.1, help="Frames per second.")] = 15,
    calendar: Calendar = None,
    character: Character = VALKYRIE,
    network: Network = None,
    features: Features = None,
    levels: Levels = None,
) -> None:
    """Show a game with each action, its value and its odds, in the terminal or as a GIF.

    Off a terminal, print its last screen, or those that --last or --start choose.
    """
    from ued.analysis.replaying.film import frames, write_gif
    from ued.analysis.replaying.replay import find_game
    from ued.cli import screens

    if gif and gif.suffix.lower() != ".gif":
        raise InputError(f"the name of the GIF must end in .gif, and is {gif}")
    if gif:
        check_replaceable(gif)
    if last is not None and start is not None:
        raise InputError("give --last or --start, not both")
    if step and (gif or not (sys.stdin.isatty() and sys.stdout.isatty())):
        raise InputError("--step needs a terminal, and writes no GIF")
    recording = find_game(agent, suite, game, calendar, character, network, levels, features or ())
    played = recording.game
    first, film = _first_frame(played["steps"], start, last), list(frames(recording))
    if gif:
        write_gif(film[first:], gif, fps)
    elif film[0].glyphs is None:
        raise InputError("only NetHack and MiniHack games are shown in the terminal. Pass --gif FILE.gif.")
    if step:
        screens.browse(film, first)
    elif sys.stdout.isatty() and not gif:
        screens.animate(film[first:], fps)
    elif film[0].glyphs is not None:
        for frame in film[-1:] if gif or (last is None and start is None) else film[first:]:
            print(screens.as_screen(frame), end="\n\n")
    ending = f"{played['end'].replace('_', ' ')} after {played['steps']} actions"
    cause = f" ({played['cause']})" if played.get("cause") else ""
    print(f"Game {game} of {recording.suite.name}: {ending}{cause}")
