"""A key that could change nothing is refused, since its author expects it to."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

from ued.config.schema import Config
from ued.core import InputError
from ued.core.abilities import abilities_of
from ued.core.errors import explain
from ued.core.seeds import stream
from ued.nethack.goals import Reward

_REWARDS = tuple(f"reward.{field.name}" for field in fields(Reward))
_KEYS_OF_BONUSES = {
    "student.bonus_weight": ("counts", "rnd", "ride", "noveld", "e3b"),
    "student.bonus_width": ("rnd", "ride", "noveld", "e3b"),
    "student.bonus_alpha": ("noveld",),
    "student.bonus_ridge": ("e3b",),
}
_OF_PPO_ALONE = ("gae_lambda", "clip", "entropy", "epochs", "lag")
_EDIT, _EDITS_TRIED = ("accel", "relay"), 30
_READ_WINS = ("success_rates", "learning_progress", "frontier")


def _idle_keys(config: Config) -> Iterator[tuple[str, str]]:
    """Each with its reason."""
    abilities = abilities_of(config.make_space.target)
    if not abilities.plays_games:
        for key in (*_REWARDS, "calendar", "actions", "verbs", "features"):
            yield key, "it is for MiniHack and NetHack, and this world has its own rules and rewards"
    if abilities.plays_nethack and not config.make_space.settings.get("goal_depth"):
        for key in ("reward.goal", "reward.wounds"):
            yield key, "it is paid for a win, and NetHack has none without levels.goal_depth"
    for key, bonuses in _KEYS_OF_BONUSES.items():
        if config.student.bonus not in bonuses:
            yield key, f"it needs student.bonus={' or '.join(bonuses)}"
    if config.backend == "jax":
        for key in ("student.lag", "student.threads"):
            yield key, "it needs student.backend=torch"
    if config.demonstrations:
        of_playing = [key for key in _REWARDS if key != "reward.score"]
        for key in (*(f"student.{key}" for key in _OF_PPO_ALONE), *of_playing, "calendar", "budget", "teacher.name"):
            yield key, "imitation plays no game, and follows its demonstrations"


def _at(path: str, data: Any) -> Any:
    for key in path.split("."):
        data = data.get(key) if isinstance(data, Mapping) else None
    return data


def refuse_idle_keys(config: Config, given: Mapping[str, Any]) -> None:
    """`given` holds what the user wrote. A preset's own keys, and any that have their default, are let be."""
    values = config.resolved()
    defaults = vars(Config({}, {"name": "dr"})) | {"reward": vars(Reward()), "student": vars(Config.student)}
    for key, reason in _idle_keys(config):
        if _at(key, given) is not None and _at(key, values) != _at(key, defaults):
            raise InputError(f"{key}={_at(key, values)} would have no effect: {reason}")
    for teacher in _each_teacher(values["teacher"]):
        if teacher.get("score") == "learnability" and teacher.get("episodes") == 1:
            raise InputError("teacher.episodes=1 would give every level a learnability of 0. It needs at least 2.")


def _each_teacher(section: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    yield section
    if section["name"] in ("staged", "mixture"):
        for part in section["teachers"]:
            yield from _each_teacher(part)


def refuse_blind_teacher(config: Config, space: Any) -> None:
    for teacher in _each_teacher(config.make_teacher.settings):
        reads_wins = teacher["name"] in _READ_WINS or teacher.get("score") == "learnability"
        if reads_wins and "levels" not in teacher and (reason := abilities_of(space).why_never_solved()):
            raise InputError(f"the teacher {teacher['name']} goes by which levels are solved, and {reason}")


def warn_of_idle_edits(config: Config, space: Any) -> None:
    teachers = _each_teacher(config.make_teacher.settings)
    if not (editors := [each["name"] for each in teachers if each["name"] in _EDIT and "levels" not in each]):
        return
    rng = stream(config.seed, "probe")
    level = space.sample(rng)
    try:
        is_idle = all(space.mutate(level, rng) == level for _ in range(_EDITS_TRIED))
    except Exception as error:
        raise InputError(f"mutate(level, rng) of the level space failed: {explain(error)}") from error
    if is_idle:
        advice = " teacher.name=frontier leads up to it by hints." * bool(abilities_of(space).targets)
        warnings.warn(
            f"the teacher {editors[0]} edits levels, and this space's edits change nothing.{advice}", stacklevel=1
        )
