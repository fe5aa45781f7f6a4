"""The files of a game of several floors. None of NetHack's own floors is among them."""

import functools
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ued.io.scratch import in_scratch
from ued.nethack.native.compiler import VERSION_SIZE, Compiler, tool
from ued.nethack.start import FEW_FLOORS, MOST_FLOORS

_NAMES = [f"floor{number}" for number in range(2, MOST_FLOORS + 2)]  # the first is MiniHack's "mylevel"
_FILE_NAMES = [f"{name}.lev".encode() for name in _NAMES]
_TEXTS = ("quest.dat", "rumors", "engrave", "epitaph", "bogusmon", "oracles", "tribute")
# The game insists on these branches, plans anew for each floor unless it has the Wizard's tower, and times its monsters
# by the castle. All lie below what can be reached.
_BRANCHES = ("The Gnomish Mines", "Sokoban", "The Quest", "Vlad's Tower")
_UNREACHED = 6  # floors at the bottom, for all that
_LANDING = """LEVEL: "landing"
INIT_MAP: solidfill, ' '
GEOMETRY: center, center
MAP
.....
.....
.....
ENDMAP
STAIR: (2,1), up
"""


def _plan(floors: int, bottom: int) -> str:
    first_branch = bottom - _UNREACHED + 1
    lines = [
        f'DUNGEON: "The Dungeons of Doom" "D" ({bottom}, 0)',
        *(f'LEVEL: "{name}" "none" @ ({number}, 0)' for number, name in enumerate(["mylevel", *_NAMES[:floors]], 1)),
        f'LEVEL: "wizard1" "none" @ ({bottom - 1}, 0)',
        f'LEVEL: "castle" "none" @ ({bottom}, 0)',
        *(f'BRANCH: "{name}" @ ({number}, 0)' for number, name in enumerate(_BRANCHES, first_branch)),
        'BRANCH: "The Elemental Planes" @ (1, 0) no_down up',
        *(f'DUNGEON: "{name}" "none" (1, 0)' for name in (*_BRANCHES, "The Elemental Planes")),
        'LEVEL: "astral" "none" @ (1, 0)',  # or the game takes the first dungeon for the endgame
    ]
    return "\n".join(lines) + "\n"


def _build_archive(plan: str, folder: Path) -> bytes:
    subprocess.run([tool("dlb"), "xf", tool("nhdat"), *_TEXTS], cwd=folder, check=True)
    compiled = subprocess.run([tool("dgn_comp")], input=plan.encode(), stdout=subprocess.PIPE, check=True).stdout
    (folder / "dungeon").write_bytes(compiled)
    subprocess.run([tool("dlb"), "cf", "archive", "dungeon", *_TEXTS], cwd=folder, check=True)
    return (folder / "archive").read_bytes()


@functools.cache
def _landing() -> bytes:
    return Compiler().compile(_LANDING)


@functools.cache
def _fixed_files(floors: int, bottom: int) -> dict[bytes, bytes]:
    archive = in_scratch(None, functools.partial(_build_archive, _plan(floors, bottom)))
    return {b"nhdat": archive} | dict.fromkeys(_FILE_NAMES[:floors], _landing())


def files_of_floors(below: Sequence[bytes]) -> dict[bytes, bytes]:
    """By name. Under the last floor lies a landing, where the game is won.

    The game throws dice for each floor of its plan, so a short level has a short plan, and starts sooner.
    """
    fixed = _fixed_files(FEW_FLOORS, 20) if len(below) < FEW_FLOORS else _fixed_files(MOST_FLOORS, 31)
    return fixed | dict(zip(_FILE_NAMES, below, strict=False))


def version_header() -> bytes:
    """What every level file begins with."""
    return _landing()[:VERSION_SIZE]
