"""A replay's frames in the terminal."""

import itertools
import re
import shutil
import time
from collections.abc import Sequence
from dataclasses import replace

import typer

from ued.analysis.replaying.film import Frame
from ued.nethack.observe.pictures import as_text
from ued.nethack.record import WIDTH

_PANEL = 24  # columns
_FAR = 10**9
_MOVES = {
    **dict.fromkeys(("\x1b[C", "l", " "), 1),
    **dict.fromkeys(("\x1b[D", "h"), -1),
    **dict.fromkeys(("\x1b[B", "j"), 10),
    **dict.fromkeys(("\x1b[A", "k"), -10),
    **dict.fromkeys(("\x1b[6~", "J"), 100),
    **dict.fromkeys(("\x1b[5~", "K"), -100),
    **dict.fromkeys(("\x1b[F", "G"), _FAR),
    **dict.fromkeys(("\x1b[H", "g"), -_FAR),
}
_KEY = re.compile(r"\x1b\[\d*[A-Z~]|.", re.DOTALL)
_HELP = "left/right: 1  up/down: 10  page: 100  g/G: ends  N Enter: go to  q: quit"


def as_screen(frame: Frame, columns: int = WIDTH + _PANEL) -> str:
    """The remarks are beside the map, or on one line below it where the terminal is narrow."""
    assert frame.glyphs is not None
    board = as_text(frame.glyphs).split("\n")
    if columns < WIDTH + _PANEL:
        return "\n".join(
            [
                frame.message,
                *board,
                frame.status,
                " | ".join(filter(None, map(str.strip, frame.remarks())))[: columns - 1],
            ]
        )
    rows = itertools.zip_longest(board, frame.remarks(), fillvalue="")
    return "\n".join(
        [frame.message, *(f"{row:{WIDTH}} {remark[: _PANEL - 1]}".rstrip() for row, remark in rows), frame.status]
    )


def _show(frame: Frame, footer: str = "") -> None:
    screen = as_screen(replace(frame, message=frame.message[-WIDTH:]), columns=shutil.get_terminal_size().columns)
    print("\x1b[H" + f"{screen}\n{footer}".rstrip("\n").replace("\n", "\x1b[K\n") + "\x1b[J", end="", flush=True)


def animate(film: Sequence[Frame], frames_per_second: float) -> None:
    for frame in film:
        _show(frame)
        time.sleep(1 / frames_per_second)
    print()


def browse(film: Sequence[Frame], at: int) -> None:
    typed = ""
    while True:
        _show(film[at], f"go to action: {typed}" if typed else _HELP)
        for key in _KEY.findall(typer.getchar()):  # a key that is held down comes several times at once
            if key == "q":
                return print()
            if key in "\r\n" and typed:
                at = int(typed)
            at = min(max(at + _MOVES.get(key, 0), 0), len(film) - 1)
            typed = (typed + key)[-9:] if key.isdecimal() else ""
