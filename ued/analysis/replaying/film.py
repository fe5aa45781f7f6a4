"""The frames of a replayed game, each with the action that came next and what the student made of it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from ued.analysis.evaluating.loaded_agent import LoadedAgent, names_of_actions
from ued.analysis.evaluating.playing import game_seed, read_actions
from ued.analysis.replaying.replay import Recording
from ued.core import End, InputError, UedError
from ued.core.world import DrawnWorld, World, no_actions
from ued.io.paths import MAKER
from ued.nethack.objects import look_of
from ued.nethack.observe.pictures import as_image, window_of
from ued.nethack.record import Status

_HUNGER = ("Satiated", "", "Hungry", "Weak", "Fainting", "Fainted", "Starved")
_GIF_FRAMES, _LIKELIEST, _UNLIKELY = 600, 5, 0.005
_ITEMS_SHOWN = 12
_LETTER, _LINE, _PANEL, _LEAST_BOARD = 7, 22, 190, 260  # pixels


@dataclass(frozen=True)
class Frame:
    glyphs: np.ndarray | None  # of NetHack or MiniHack
    message: str
    status: str
    pixels: np.ndarray | None = None  # of any other world
    action: str = ""  # that was taken from here. The last frame has none.
    value: float | None = None
    likeliest: Sequence[tuple[str, float]] = ()
    pack: Sequence[str] = ()

    def remarks(self) -> list[str]:
        """The lines beside it."""
        value = [] if self.value is None else [f"value: {self.value:.2f}"]
        odds = [f"{probability:4.0%} {name}" for name, probability in self.likeliest]
        lines = [f"next: {self.action}", *value, *odds] if self.action else ["the end"]
        if not self.pack:
            return lines
        more = [f"and {len(self.pack) - _ITEMS_SHOWN} more"] * (len(self.pack) > _ITEMS_SHOWN)
        return [*lines, *[""] * (_LIKELIEST + 2 - len(lines)), "pack:", *self.pack[:_ITEMS_SHOWN], *more]


def frames(recording: Recording) -> Iterator[Frame]:
    """The start, and the screen after each action."""
    game, suite, player = recording.game, recording.suite, recording.player
    recipe = suite.recipe(recording.calendar)
    with closing(recipe.open(1)) as world:
        if "glyphs" not in world.observation and not isinstance(world, DrawnWorld):
            raise InputError("this world cannot draw its games")
        interface = recipe.interface if recipe.abilities.plays_games else None
        student = LoadedAgent(player, world.spec, interface) if player and player.student else None
        names = names_of_actions(world.spec, interface)
        start = suite.level(game["seed"]), game_seed(game["seed"], game.get("redraws", 0))
        step, total = world.step(no_actions(world.spec, 1), {0: start}), 0.0
        actions = read_actions(game["actions"], world.spec)
        for number, action in enumerate(actions):
            frame = replace(_frame(world, number, total), action=_name_of(_of_the_living(action, world), names))
            yield _appraised(frame, student, world, names) if student else frame
            step = world.step(action[None], {})
            total += step.rewards[0]
        if step.ends[0] != End[game["end"].upper()]:
            raise UedError("the replay did not end as the stored game did: its level or its NLE release has changed")
        yield replace(last := _frame(world, len(actions), total), pack=game.get("pack", last.pack))


def _of_the_living(action: np.ndarray, world: World) -> np.ndarray:
    """A unit that is dead, or was never there, has only one action."""
    if world.spec.units and "mask" in world.observation:
        return np.asarray(action[world.observation["mask"][0].sum(-1) > 1])
    return action


def _name_of(action: np.ndarray, names: Sequence[str]) -> str:
    if not action.ndim:
        return names[int(action)]
    if action.dtype.kind != "f":
        orders = Counter(names[each] for each in action.tolist())
        return ", ".join(f"{name} ({count})" for name, count in orders.most_common(_LIKELIEST))
    return ", ".join(f"{name} {number:+.2f}" for name, number in zip(names, action.clip(-1, 1), strict=True))


def _appraised(frame: Frame, student: LoadedAgent, world: Any, names: Sequence[str]) -> Frame:
    student.act({key: array[0] for key, array in world.observation.items()})
    odds = np.zeros(0) if student.probabilities is None or world.spec.units else student.probabilities
    likeliest = [(names[at], float(odds[at])) for at in np.argsort(-odds)[:_LIKELIEST] if odds[at] >= _UNLIKELY]
    return replace(frame, value=student.value, likeliest=likeliest)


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
    pack = [look_of(glyph) for glyph in observation["inventory"][0].tolist() if look_of(glyph)]
    return Frame(observation["glyphs"][0].copy(), "".join(filter(str.isprintable, message)), line.rstrip(), pack=pack)


def _board(frame: Frame, window: tuple[slice, slice]) -> Image.Image:
    if frame.glyphs is not None:
        return as_image(frame.glyphs[window])
    board = Image.fromarray(np.asarray(frame.pixels))
    scale = max(1, round(_LEAST_BOARD / board.height))
    return board.resize((scale * board.width, scale * board.height), Image.Resampling.NEAREST)


def write_gif(film: Sequence[Frame], path: Path, frames_per_second: float) -> None:
    """A long game is sampled evenly down to a few hundred frames."""
    film = [film[index] for index in np.unique(np.linspace(0, len(film) - 1, _GIF_FRAMES).round().astype(int))]
    screens = [frame.glyphs for frame in film if frame.glyphs is not None]
    window = window_of(np.array(screens)) if screens else np.s_[:, :]

    lines = max(_LIKELIEST + 2, *(len(frame.remarks()) for frame in film))

    def draw(frame: Frame) -> Image.Image:
        board = _board(frame, window)
        width, height = max(board.width, 330 if screens else 0), max(board.height, lines * 18)
        picture = Image.new("RGB", (width + _PANEL, height + 2 * _LINE))
        picture.paste(board, ((width - board.width) // 2, _LINE + (height - board.height) // 2))
        pen = ImageDraw.Draw(picture)
        pen.text((4, 3), frame.message[-(picture.width // _LETTER) :], font_size=13)
        pen.text((4, picture.height - 19), frame.status, font_size=13)
        pen.text((width + 10, _LINE), "\n".join(frame.remarks()).replace(", ", "\n"), "#ffd24d", font_size=13)
        return picture.quantize(128, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)

    path.parent.mkdir(parents=True, exist_ok=True)
    durations = [max(20, round(1000 / frames_per_second))] * (len(film) - 1) + [2000]
    draw(film[0]).save(
        path, "GIF", save_all=True, append_images=map(draw, film[1:]), duration=durations, loop=0, comment=MAKER
    )
