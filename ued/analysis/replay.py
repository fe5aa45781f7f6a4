"""Plays an evaluated game again from its seed and its actions."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from ued.analysis.evaluation import find_agent, run_of
from ued.analysis.playing import game_seed, play_games, read_actions
from ued.benchmarks.suites import MAX_EPISODES, Suite, built_in_name, find_suite
from ued.benchmarks.summary import Game
from ued.core import End, InputError, UedError
from ued.core.rule_versions import FIRST_RULES, LATEST_RULES, under_rules
from ued.core.world import DrawnWorld, no_actions
from ued.io.formats import DamagedError, parse_versioned
from ued.io.paths import user_path
from ued.nethack.glyphs import BLANK
from ued.nethack.observe.pictures import as_image
from ued.nethack.play.calendars import check_calendar
from ued.nethack.play.characters import check_character
from ued.nethack.record import Status
from ued.nethack.start import VALKYRIE
from ued.runs.inputs import KeptInputs
from ued.runs.trained_levels import TrainedLevels

_HUNGER = ("Satiated", "", "Hungry", "Weak", "Fainting", "Fainted", "Starved")
_GIF_FRAMES = 600


@dataclass(frozen=True)
class Frame:
    glyphs: np.ndarray | None  # of NetHack or MiniHack
    message: str
    status: str
    pixels: np.ndarray | None = None  # of any other world


@dataclass(frozen=True)
class Recording:
    suite: Suite
    calendar: str
    game: Game


def _read_evaluation(path: Path) -> dict[str, Any]:
    try:
        evaluation = parse_versioned("evaluation", path.read_bytes(), path)
        evaluation["games"][0]["actions"], evaluation["suite"]
    except (OSError, DamagedError, LookupError, TypeError) as error:
        raise InputError(f"{path} is not the output of `ued eval --json`: {error!r}") from None
    return dict(evaluation)


def _may_be(evaluation: dict[str, Any], name: str) -> bool:
    """Whether it is of the suite with this name or path. Files may have moved, and their content then decides."""
    return evaluation["suite"] == (name if built_in_name(name) else f"files-{Path(name).stem}")


def find_game(
    agent: str,
    suite: str | None = None,
    index: int = 0,
    calendar: str | None = None,
    character: str = VALKYRIE,
    network: Any = None,
    levels: Any = None,
) -> Recording:
    """`agent` is an evaluation's JSON file, or any agent. A game that was not stored is played now."""
    run = run_of(agent)
    is_file = agent.endswith(".json")
    if is_file:
        run = run_of(Path(agent).absolute().parents[1])
    trained = TrainedLevels(run, levels)
    stored = [_read_evaluation(Path(agent))] if is_file else list(run.evaluations.values())
    if suite is None:
        first = next((e for e in stored if e["suite"] == "nethack"), stored[0] if stored else {"suite": "nethack"})
        suite = first.get("source") or first["suite"]
    if is_file:
        character, calendar = stored[0]["character"], calendar or stored[0]["calendar"]
    calendar = check_calendar(calendar or "plain")
    if not 0 <= index < MAX_EPISODES:
        raise InputError(f"games are numbered from 0 to {MAX_EPISODES - 1:,}, and {index} is not one")
    player = None if is_file or stored else find_agent(agent, network)
    action_set = player.actions_for(None) if player else stored[0].get("action_set", "compact")
    name = built_in_name(suite) or str(user_path(suite).absolute())

    def suite_under(rules: int, name: str) -> Suite:
        with under_rules(rules):
            return find_suite(name, trained, character, action_set)

    for evaluation in stored:
        rules = evaluation.get("rules", FIRST_RULES)
        if evaluation["character"] != check_character(character) or not _may_be(evaluation, name):
            continue
        found = suite_under(rules, KeptInputs(run).as_used(name))
        if evaluation.get("content", found.content) == found.content:
            for game in evaluation["games"]:
                if (game.get("calendar", evaluation["calendar"]), game["seed"]) == (calendar, found.seed(index)):
                    return Recording(found, calendar, game)
    found = suite_under(LATEST_RULES, suite)
    if is_file:
        raise InputError(f"{agent} holds no game {index} of {found.name} under the calendar {calendar}")
    chosen = player or find_agent(agent, network)
    found = replace(found, verbs=chosen.verbs_for(found.action_set, None))
    return Recording(found, calendar, play_games(chosen.player, found, [found.seed(index)], calendar, 1)[0])


def frames(recording: Recording) -> Iterator[Frame]:
    """The start, and the screen after each action."""
    game, suite = recording.game, recording.suite
    with closing(suite.recipe(recording.calendar).open(1)) as world:
        if "glyphs" not in world.observation and not isinstance(world, DrawnWorld):
            raise InputError("this world cannot draw its games")
        start = suite.level(game["seed"]), game_seed(game["seed"], game.get("redraws", 0))
        step, total = world.step(no_actions(world.spec, 1), {0: start}), 0.0
        yield _frame(world, 0, total)
        for number, action in enumerate(read_actions(game["actions"], world.spec), start=1):
            step = world.step(action[None], {})
            total += step.rewards[0]
            yield _frame(world, number, total)
        if step.ends[0] != End[game["end"].upper()]:
            raise UedError("the replay did not end as the stored game did: its level or its NLE release has changed")


def _frame(world: Any, number: int, total_reward: float) -> Frame:
    if "glyphs" not in (observation := world.observation):
        return Frame(None, "", f"Action:{number}  Return:{total_reward:.2f}", world.draw(0))
    status = observation["status"][0].tolist()
    line = (
        f"Dlvl:{status[Status.DEPTH]}  HP:{status[Status.HIT_POINTS]}({status[Status.MAX_HIT_POINTS]})  "
        f"Xp:{status[Status.EXPERIENCE_LEVEL]}  $:{status[Status.GOLD]}  S:{status[Status.SCORE]}  "
        f"T:{status[Status.TURN]}  Action:{number}  {_HUNGER[status[Status.HUNGER]]}"
    )
    message = observation["message"][0].tobytes().rstrip(b"\0").decode(errors="replace")
    return Frame(observation["glyphs"][0].copy(), "".join(filter(str.isprintable, message)), line.rstrip())


def write_gif(film: list[Frame], path: Path, frames_per_second: float) -> None:
    """A long game is sampled evenly down to a few hundred frames."""
    film = [film[index] for index in np.unique(np.linspace(0, len(film) - 1, _GIF_FRAMES).round().astype(int))]
    if screens := [frame.glyphs for frame in film if frame.glyphs is not None]:
        rows, columns = np.nonzero(np.any(np.array(screens) != BLANK, axis=0))
        window = np.s_[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]

    def draw(frame: Frame) -> Image.Image:
        board = Image.fromarray(np.asarray(frame.pixels)) if frame.glyphs is None else as_image(frame.glyphs[window])
        picture = Image.new("RGB", (max(board.width, 520 if screens else 200), board.height + 44))
        picture.paste(board, ((picture.width - board.width) // 2, 22))
        pen = ImageDraw.Draw(picture)
        pen.text((4, 3), frame.message, font_size=13)
        pen.text((4, picture.height - 19), frame.status, font_size=13)
        return picture.quantize(128, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)

    path.parent.mkdir(parents=True, exist_ok=True)
    durations = [max(20, round(1000 / frames_per_second))] * (len(film) - 1) + [2000]
    draw(film[0]).save(path, "GIF", save_all=True, append_images=map(draw, film[1:]), duration=durations, loop=0)
