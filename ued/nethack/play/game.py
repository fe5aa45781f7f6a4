"""Real games, each in its own copy of NetHack: starting them, and the little that a compiled step leaves to Python."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from nle import nethack

from ued.core import End, UedError
from ued.core.errors import StuckError
from ued.core.kernels import without_dispatch
from ued.core.rule_versions import FIRST_RULES
from ued.core.world import RUNNING
from ued.nethack.glyphs import SPECIES
from ued.nethack.goals import Reward
from ued.nethack.interface import Interface
from ued.nethack.native.floor_files import files_of_floors
from ued.nethack.native.internals import Internals
from ued.nethack.native.library import Library, library_layout
from ued.nethack.native.machine import Machine
from ued.nethack.native.shared_library import Seat
from ued.nethack.play.binding import BUFFERS, PRIVATE_BUFFERS, TERMINAL_BUFFERS, bind, check_features
from ued.nethack.play.calendars import DAYS, day_of
from ued.nethack.play.controls import CONTROLS, GAME_OVER, LINE
from ued.nethack.play.judge import set_goal
from ued.nethack.play.options import LEVEL_FILE, options_for
from ued.nethack.play.prompts import REDRAW
from ued.nethack.play.step import CLEAR_PROMPTS, OBSERVE, STEP, advance
from ued.nethack.record import HEIGHT, RECORD, REFUSED, WIDTH, Heard, Milestone, Status
from ued.nethack.start import Day, Hero, Hints, Start
from ued.nethack.verbs import allowed_verbs

_NEW_HEROES = (Hero(), Hero(pet=True))
_BRANCHES = {2: Milestone.MINES, 4: Milestone.SOKOBAN}
_SPECIAL_LEVELS = {b"minetn": Milestone.MINETOWN, b"oracle": Milestone.ORACLE}
_NO_START = "Couldn't place lregion type 3"  # the BRANCH line, after which the hero would be put anywhere
_NOT_BUILT = ("Couldn't load", "taking too much time")
_ONLY_SLOT = np.zeros(1, np.int64)
_LARGEST_LIMIT = 2**62


@functools.cache
def _nethack_archive() -> bytes:
    return Path(nethack.nethack.HACKDIR, "nhdat").read_bytes()


class Game:
    """Plays into `record`, an array of one RECORD, with `controls`, an array of one CONTROLS.

    `minihack_archive` is None for NetHack's own dungeon. With no `seat` in a shared library, it loads its own.
    """

    def __init__(
        self,
        record: np.ndarray,
        controls: np.ndarray,
        minihack_archive: bytes | None,
        interface: Interface,
        reward: Reward,
        seat: Seat | None = None,
    ) -> None:
        self._archive = minihack_archive or _nethack_archive()
        self._spawns_monsters = minihack_archive is None
        self._interface = interface
        self._arrays = record, controls
        self._record, self._controls = record[0], controls[0]
        self._status = self._record["status"]
        self._cursor = np.zeros(1, np.int64)
        shown = BUFFERS | (TERMINAL_BUFFERS if interface.action_set == "keyboard" else {})
        self._machine = Machine(
            seat or Library(),
            self._controls["exchange"],
            controls["unsettled"],
            controls["wanted_thing"],
            misc=self._controls["prompts"],
            **{name: self._record[field] for name, field in shown.items()},
            **{name: self._controls[field] for name, field in PRIVATE_BUFFERS.items()},
        )
        self._internals = Internals(self._machine.library)
        self._checked_day: Day | None = None
        self._piles = self._machine.piles
        self._controls["step_function"] = self._machine.step_function
        bind(record, controls, self._machine.library, self._piles, interface)
        for name, rate in vars(reward).items():
            self._controls[f"{name}_reward"] = rate

    def start(self, start: Start) -> None:
        record, controls = self._record, self._controls
        record["steps"] = record["milestones"] = record["heard"] = 0
        record["cause"] = b""
        record["prayed_at"] = -start.hero.turns_since_prayer
        controls["one_level"] = start.level is not None and start.floors is None
        controls["is_task"], controls["failed"], controls["presses"] = start.task is not None, False, 0
        controls["is_late"] = False
        self._start = start
        self._renew_patience()
        depth = start.floors.depth if start.floors else 1
        goal_depth = depth + 1 + len(start.floors.below) if start.floors else start.goal_depth or 0
        controls["goal_depth"] = min(goal_depth, _LARGEST_LIMIT)
        controls["depth"], controls["floors_left"] = depth, 0
        self._deepest = depth
        controls["allowed_verbs"] = allowed_verbs(start.verbs)
        controls["rules"] = start.rules
        controls["observation"] = start.observation
        self._piles.ticks_supplies = self._interface.action_set == "compact" and start.rules > FIRST_RULES
        if refusal := self._reset(start):
            record["end"], record["cause"] = REFUSED, refusal.encode()
            return
        record["end"] = RUNNING
        if start.task:
            set_goal(record, controls, start.task.goal)
        record["species"] = SPECIES[record["glyphs"][self._status[Status.Y], self._status[Status.X]]]
        self._advance(OBSERVE)

    def replay(self, actions: Iterable[int]) -> None:
        """Play on, with actions that are known not to end the game before their last."""
        for action in actions:
            if self._record["end"] != RUNNING:
                raise UedError("a replayed game ended early, so it cannot be restored. Please report this.")
            self._record["action"] = action
            self._advance(STEP)
            self.tidy()

    def tidy(self) -> None:
        """Follows a step that ended the game, changed its floor, wrote a file or got stuck. After others it is idle."""
        record, controls = self._record, self._controls
        self._check_prompts()
        check_features(controls, self._interface)
        if controls["unsettled"]:
            self._machine.files.settle()
        depth = self._status[Status.DEPTH]
        if depth != controls["depth"] and not self._machine.is_done:
            controls["depth"] = depth
            self._machine.shaft.end_below_this_floor()
            if depth > self._deepest:
                self._deepest = int(depth)
                self._renew_patience()
            branch, name = self._status[Status.BRANCH], self._internals.special_level()
            record["milestones"] |= int(_BRANCHES.get(branch, 0) | _SPECIAL_LEVELS.get(name, 0))
        if record["end"] != RUNNING:
            pack = [] if self._machine.is_done else self._internals.pack()[: len(record["pack"])]  # or it is freed
            record["pack"] = pack + [(0, 0, False)] * (len(record["pack"]) - len(pack))
        if record["end"] == End.DIED:
            is_dead = controls["program"][GAME_OVER] or self._machine.is_done
            record["cause"] = self._internals.killer() if is_dead else b"left the level"
            if record["heard"] & Heard.EXPLORE_MODE:
                record["cause"] = b"entered explore mode"
            if controls["failed"]:
                record["cause"] = b"failed the task"
            if controls["is_late"]:
                record["cause"] = b"ran out of time"

    def close(self) -> None:
        self._machine.close()

    def _renew_patience(self) -> None:
        patience = self._start.floors.patience if self._start.floors else None
        renewed = _LARGEST_LIMIT if patience is None else int(self._record["steps"]) + patience
        self._controls["max_steps"] = min(self._start.max_steps, renewed, _LARGEST_LIMIT)

    def _advance(self, job: int) -> None:
        _advance()(*self._arrays, job, _ONLY_SLOT, self._cursor)

    def _check_prompts(self) -> None:
        if self._controls["stuck"]:
            last_words = self._record["message"][:LINE].tobytes().rstrip(b"\0")
            raise StuckError(f"the game keeps prompting: {last_words!r}")

    def _reset(self, start: Start) -> str | None:
        """Begin the game, or say why it must not be played."""
        files = {b"nhdat": self._archive} | ({} if start.level is None else {LEVEL_FILE.encode(): start.level})
        spawns_monsters = start.task.monsters_arrive if start.task else self._spawns_monsters
        self._machine.shaft.first_depth = start.floors.depth if start.floors else None
        if start.floors:
            files |= files_of_floors(start.floors.below)
            spawns_monsters = start.floors.monsters_arrive
        time_seed, day = DAYS[day_of(start.calendar, start.seed)]
        options = ",".join(options_for(start, bool(self._controls["keyboard"])))
        self._controls["context"] = self._machine.start(files, start.seed, time_seed, options, spawns_monsters)
        if self._machine.is_done:
            return "the game ended while loading it"
        if day != self._checked_day:
            self._internals.check_day(day)
            self._checked_day = day
        self._advance(CLEAR_PROMPTS)
        self._check_prompts()
        x, y = int(self._status[Status.X]), int(self._status[Status.Y])
        if not (0 <= x < WIDTH and 0 <= y < HEIGHT) or self._controls["program"][GAME_OVER]:
            return "the hero cannot be placed"
        log = (self._machine.files.read(b"paniclog") or b"").decode(errors="replace")
        if _NO_START in log:
            return "the hero cannot be placed"
        if complaint := _why_not_built(log):
            return f"the game complained: {complaint}"
        if start.position not in (None, (x, y)):
            return f"the hero cannot be placed at {start.position}"
        self._set_up(start)
        return None

    def _set_up(self, start: Start) -> None:
        changed = start.hero not in _NEW_HEROES
        if changed:
            self._internals.set_hero(start.hero, int(self._status[Status.HIT_POINTS]))
        if start.hero.is_favoured and start.rules > FIRST_RULES:
            self._internals.please_the_god()
        for name in start.floors.known if start.floors else ():
            self._internals.identify(name)
        pack = start.floors.pack if start.floors else ()
        for name in pack:
            self._internals.give(name)
        if start.hints:
            self._apply(start.hints)
        if start.reveal:
            self._internals.reveal()
        if changed or pack or start.reveal or start.hints:
            greeting = self._record["message"].copy()
            self._machine.press(REDRAW)  # takes no time, but wipes the message line
            self._record["message"] = greeting

    def _apply(self, hints: Hints) -> None:
        from ued.nethack.native.live_floor import LiveFloor
        from ued.nethack.play.hinting import apply_hints

        start = self._start
        floor = LiveFloor(self._machine.library)
        events = [event for group in start.task.goal.groups for event in group.events] if start.task else []
        goals = [(event.position[0] + 1, event.position[1]) for event in events if event.position and event.reward > 0]
        with self._internals.silence():
            ample = apply_hints(floor, hints, floor.stairs or next(reversed(goals), None), start.seed)
        if ample and not (start.floors and start.floors.below):
            self._start = replace(start, max_steps=min(ample, start.max_steps))
            self._renew_patience()


def _why_not_built(log: str) -> str:
    """When NetHack cannot build a level, it only logs the fact and plays a substitute. Other lines are harmless."""
    return next((line.split(": ", 1)[-1] for line in log.splitlines() if any(part in line for part in _NOT_BUILT)), "")


@functools.cache
def _advance() -> Callable[..., int]:
    return without_dispatch(advance, np.zeros(1, RECORD), np.zeros(1, CONTROLS), OBSERVE, _ONLY_SLOT, _ONLY_SLOT)


def warm_up() -> None:
    """Read the library, and compile the step or load it from numba's cache."""
    library_layout()
    _advance()
