"""How the games of an evaluation ended, with some of each kind to replay."""

import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from ued.analysis.evaluating.post_mortems import post_mortem
from ued.analysis.reporting.charts import Chart, histogram
from ued.nethack.start import VALKYRIE

_KINDS_SHOWN, _GAMES_SHOWN = 12, 5


class Ending(NamedTuple):
    name: str
    share: float  # of all games
    games: list[int]  # the numbers of a few
    is_the_rest: bool


class Endings(NamedTuple):
    chart: Chart
    kinds: list[Ending]
    command: str  # replays the first game of the first kind
    post_mortem: list[list[str]]


def _kind_of(game: Mapping[str, Any]) -> str:
    return str(game.get("cause") or game["end"].replace("_", " "))


def _replay_command(folder: str, name: str, evaluation: Mapping[str, Any], game: int, is_text: bool) -> str:
    """The evaluation's own file stands for whatever is unusual about it."""
    is_plain = name == evaluation["suite"] and not evaluation.get("source") and evaluation["character"] == VALKYRIE
    folder = f"./{folder}" if folder.startswith("-") else folder
    source = [folder, "--suite", name] if is_plain else [f"{folder}/eval/{name}.json"]
    if folder.lower().endswith(".json"):
        source = [folder]
    return shlex.join(
        ["ued", "replay", *source, "--game", str(game), "--last", "30", *([] if is_text else ["--gif", "game.gif"])]
    )


def endings_of(folder: str, name: str, evaluation: Mapping[str, Any], is_text: bool) -> Endings | None:
    """`is_text` says whether the terminal can show its games."""
    games = evaluation.get("games")
    if not games or {"calendars", "levels"} & evaluation["summary"].keys():
        return None
    numbers: dict[str, list[int]] = {}
    for number, game in enumerate(games):
        numbers.setdefault(_kind_of(game), []).append(number)
    ranked = sorted(numbers.items(), key=lambda kind: -len(kind[1]))
    if len(rare := ranked[_KINDS_SHOWN:]) > 1:
        ranked[_KINDS_SHOWN:] = [(f"{len(rare)} rarer causes", [number for _, own in rare for number in own])]
    kinds = [Ending(kind, len(own) / len(games), own[:_GAMES_SHOWN], kind not in numbers) for kind, own in ranked]
    if "depth" in games[0]:
        chart = histogram(f"{name}: games by depth", "deepest level", [game["depth"] for game in games])
    else:
        chart = histogram(f"{name}: games by length", "actions", [game["steps"] for game in games])
    return Endings(
        chart, kinds, _replay_command(folder, name, evaluation, kinds[0].games[0], is_text), post_mortem(games)
    )
