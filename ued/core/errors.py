"""Errors whose message is written for the user."""

import difflib
import os
import sysconfig
import traceback
from collections.abc import Iterable
from pathlib import Path


class UedError(Exception):
    """A failure that the command line reports without a traceback."""


class InputError(UedError, ValueError):
    """A bad config, file, name or plug-in. The command line exits with status 2."""


class LevelError(InputError):
    """A level that cannot be played as written."""


class StuckError(RuntimeError):
    """No answer brings a game back to where it takes a command."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else lists them."""
    names = sorted(known)
    by_case = {name.lower(): name for name in names}
    if close := difflib.get_close_matches(word.lower(), by_case, n=1):
        return f"Did you mean '{by_case[close[0]]}'?"
    if not names:
        return "None is accepted here."
    return f"Choose from: {', '.join(names)}." if len(names) <= 30 else "Nothing known is close to it."


def unknown(what: str, word: str, known: Iterable[str]) -> InputError:
    return InputError(f"unknown {what} '{word}'. {suggest(word, known)}")


def user_frames(error: BaseException) -> list[traceback.FrameSummary]:
    not_theirs = ("<", f"{Path(__file__).parents[1]}{os.sep}", *map(sysconfig.get_path, ("stdlib", "purelib")))
    return [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(not_theirs)]


def explain(error: BaseException) -> str:
    """An error in a user's code, and where it happened, on one line."""
    frames = user_frames(error)
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"
