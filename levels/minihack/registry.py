"""The tasks that the installed MiniHack registers, each read from its own constructor."""

import functools
import re
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any
from unittest import mock

import numpy as np

from ued.core import InputError
from ued.core.errors import suggest
from ued.core.rule_versions import rules_in_force
from ued.core.seeds import stream
from ued.io.text import read_text
from ued.levels.minihack.des_level import DesLevel
from ued.levels.minihack.des_source import read_source
from ued.levels.minihack.reward_managers import goal_of, import_minihack
from ued.nethack.goals import Goal, Puzzle, TaskRules
from ued.nethack.interface import Interface
from ued.nethack.native.compiler import package_folder
from ued.nethack.start import Hero
from ued.nethack.verbs import check_verbs

SKILLS = "minihack-skills"
# Named one by one, so that no task that a user registers joins them. With `actions=items` the twins with restricted
# actions would add nothing but a mask.
_SKILL_TASKS = (
    *(f"KeyRoom-{kind}" for kind in ("Fixed-S5", "S5", "S15", "Dark-S5", "Dark-S15")),
    *(f"MultiRoom-N{rooms}-{kind}" for kind in ("Locked", "Extreme") for rooms in (2, 4, 6)),
    *(f"River{kind}" for kind in ("", "-Monster", "-Lava", "-MonsterLava", "-Narrow")),
    *(f"WoD-{kind}-Full" for kind in ("Easy", "Medium", "Hard", "Pro")),
    *(f"LavaCross-Levitate-{item}-{place}-Full" for item in ("Potion", "Ring") for place in ("Pickup", "Inv")),
    *("LavaCross-Levitate-Full", "LavaCross-Full"),
    *(f"Quest-{kind}" for kind in ("Easy", "Medium", "Hard")),
)
_FIRST_IN_V1 = r"minihack-sokoban[1-4][ab]-"  # MiniHack has no -v0 of these
_TIME_PENALTIES = ("penalty_step", "penalty_time", "penalty_mode")
_VERB_OF_COMMAND = {"PICKUP": "pick-up", "PUTON": "put-on"} | {
    verb.upper(): verb for verb in ("kick", "eat", "wear", "quaff", "read", "zap", "apply")
}
_CROSSES_LAVA = ("quaff", "put-on", "wear", "zap", "apply")
# The families that the compact actions have no means to win, and the verbs of which a win needs one.
_NEEDS = {
    **{family: (family.lower(),) for family in ("Wield", "Wear", "Zap", "Read", "Pray")},
    "PutOn": ("put-on",),
    "Sink": ("quaff",),
    "WoD": ("zap",),
    "Levitate": ("quaff", "put-on", "wear"),
    "Freeze": ("zap", "apply"),
    "LavaCross": _CROSSES_LAVA,
    "Quest": _CROSSES_LAVA,
}


def short_name(name: str) -> str:
    """As a suite, a task is stored under a name such as minihack-river. Later versions keep their number."""
    name = name.strip().lower()
    return name.removesuffix("-v1" if re.match(_FIRST_IN_V1, name) else "-v0")


def family_of(task: str) -> str:
    return re.split(r"-|\d|(?<=Crossing)", task)[1]


def task_ids() -> dict[str, str]:
    """By their short names, in MiniHack's order."""
    import gymnasium

    import_minihack()
    ours = (name for name, spec in gymnasium.registry.items() if str(spec.entry_point).startswith("minihack."))
    return {short_name(name): name for name in ours}


def is_task_name(name: Any) -> bool:
    """Whether it is meant as one. Other names are told apart without importing MiniHack."""
    return isinstance(name, str) and re.fullmatch(r"minihack-[\w-]+", name.strip().lower()) is not None


def ids_named(name: str) -> list[str]:
    """`name` is an id, in any letter case and with or without -v0, or minihack-skills."""
    if short_name(name) == SKILLS:
        task_ids()  # registers them
        return [f"MiniHack-{task}-v0" for task in _SKILL_TASKS]
    if short_name(name) not in task_ids():
        hint = suggest(name, [SKILLS, *task_ids().values()])
        raise InputError(f"MiniHack registers no task '{name}'. {hint}")
    return [task_ids()[short_name(name)]]


def warn_if_unwinnable(tasks: Iterable[str], interface: Interface) -> None:
    action_set, verbs = interface.action_set, interface.verbs
    if action_set == "keyboard" or (action_set == "items" and verbs is None):
        return
    allowed = set(check_verbs(verbs or ()))
    lost = [task for task in tasks if family_of(task) in _NEEDS and allowed.isdisjoint(_NEEDS[family_of(task)])]
    if lost:
        others = f" and {len(lost) - 1} more of these tasks" if len(lost) > 1 else ""
        needs = " or ".join(_NEEDS[family_of(lost[0])])
        remedy = "Add that to `verbs`" if action_set == "items" else "Use actions=items"
        warnings.warn(f"these actions cannot win {lost[0]}{others}: it takes {needs}. {remedy}.", stacklevel=2)


@dataclass(frozen=True)
class RegisteredTask:
    level: DesLevel
    draw_text: Callable[[np.random.Generator], str] | None  # if MiniHack makes a new map for each game

    def level_of(self, seed: int) -> DesLevel:
        if self.draw_text is None:
            return self.level
        return replace(self.level, text=read_source(self.draw_text(stream(seed, "map"))).text)


def construct(task: str) -> tuple[Any, dict[str, Any]]:
    """MiniHack's environment without a game, and the arguments that it would have started one with."""
    import gymnasium

    minihack, spec = import_minihack(), gymnasium.spec(task)
    # A task is a subclass that hands its level to this constructor, and keeps no copy.
    with warnings.catch_warnings(), mock.patch.object(minihack.MiniHack, "__init__", return_value=None) as constructor:
        warnings.simplefilter("ignore")
        environment = gymnasium.envs.registration.load_env_creator(str(spec.entry_point))(**spec.kwargs)
    arguments = dict(constructor.call_args.kwargs)
    if arguments["des_file"].endswith(".des"):
        arguments["des_file"] = read_text(package_folder("minihack") / "dat" / arguments["des_file"])
    return environment, arguments


def _why_not(task: str, error: Exception) -> str:
    if "-Custom-" in task:
        return "it has no level of its own. Name your .des file instead, or pass a CustomTask"
    if "Crossing" in task and isinstance(error, AssertionError):
        return "stock MiniHack cannot build it either, since it asks MiniGrid for a size that its crossings refuse"
    return f"stock MiniHack cannot build it either: {str(error).rstrip('.') or type(error).__name__}"


def _goal(family: str, environment: Any, manager: Any) -> Goal:
    if family in ("Sokoban", "Boxoban"):
        return Goal(puzzle=Puzzle[family.upper()].value, boulder_reward=environment._reward_shaping_coefficient)
    if family == "ExploreMaze":  # its one custom function pays 1 for the stairs
        manager.custom_reward_functions.clear()
        return goal_of(manager)._replace(stairs_reward=1.0)
    return goal_of(manager)


def _verbs(commands: Any) -> tuple[str, ...] | None:
    if commands is None:
        return None
    # Where a move is all there is, it still attacks a peaceful monster.
    return check_verbs(["attack", *(_VERB_OF_COMMAND[each.name] for each in commands if each.name in _VERB_OF_COMMAND)])


def _map_drawer(family: str, environment: Any) -> Callable[[np.random.Generator], str] | None:
    """MiniHack draws these maps from generators that no game's seed reaches."""

    def draw_rooms(rng: np.random.Generator) -> str:
        environment.minigrid_env.unwrapped.np_random = rng
        return environment.get_env_desc()

    def draw_puzzle(rng: np.random.Generator) -> str:
        environment._levels = [puzzles[rng.integers(len(puzzles))]]
        return environment.get_lvl_gen().get_des()

    if family == "Boxoban":
        puzzles = sorted(environment._levels)  # they are read in the file system's order
        return draw_puzzle
    return draw_rooms if family == "MultiRoom" or family.endswith("Crossing") else None


def registered_task(task: str) -> RegisteredTask:
    return _registered_task(task, rules_in_force())


@functools.cache
def _registered_task(task: str, rules: int) -> RegisteredTask:
    import gymnasium

    if rules >= 3 and (penalties := [key for key in _TIME_PENALTIES if gymnasium.spec(task).kwargs.get(key)]):
        raise InputError(f"{task} is registered with {penalties[0]}, which our games leave out. Use reward.step.")
    try:
        environment, arguments = construct(task)
    except Exception as error:
        raise InputError(f"{task} cannot be played: {_why_not(task, error)}.") from None
    family = family_of(task)
    goal = _goal(family, environment, arguments.get("reward_manager"))._replace(as_stock=True)
    if arguments.get("reward_manager") is None and rules >= 3:
        goal = goal._replace(
            stairs_reward=float(arguments.get("reward_win", 1)), loss_reward=float(arguments.get("reward_lose", 0))
        )
    level = DesLevel(
        read_source(arguments["des_file"]).text,
        task,
        arguments["max_episode_steps"],
        character=arguments["character"],
        hero=Hero(pet=arguments.get("pet", False)),
        verbs=_verbs(arguments.get("actions")),
        rules=TaskRules(goal, arguments.get("autopickup", True), arguments.get("spawn_monsters", False)),
    )
    return RegisteredTask(level, _map_drawer(family, environment))
