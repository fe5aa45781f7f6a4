"""One real game: it turns actions into keys, clears every prompt, and says how the episode ended."""

import functools
from pathlib import Path

import numpy as np
from nle import nethack

from ued.core import End
from ued.core.world import RUNNING
from ued.nethack.actions import DIRECTION_KEYS, SEARCH_TURNS, Action
from ued.nethack.calendars import DAYS, day_of
from ued.nethack.characters import character_options
from ued.nethack.glyphs import IS_FOOD, OPENS_LOCKS
from ued.nethack.internals import Internals
from ued.nethack.machine import Machine
from ued.nethack.record import HEIGHT, REFUSED, WIDTH, Heard, Milestone, Status, StuckError
from ued.nethack.start import Hero, Start

# Interface options only: none changes the rules. `pile_limit` describes a pile in a message, not a window.
OPTIONS = (
    "autopickup", "pickup_types:$", "pickup_burden:unencumbered", "pile_limit:2", "color", "time",
    "nobones", "nolegacy", "nocmdassist", "nosparkle", "disclose:yi", "runmode:teleport",
)  # fmt: skip
LEVEL_FILE = "mylevel.lev"

_ESCAPE, _SPACE, _KICK, _REDRAW, _PRAY = 27, 32, 4, 18, 0xF0
_ON_STAIRS = 4  # in NLE's `internal`, which decides endings and is never observed
_MAX_PROMPTS = 1000
_NEW_HEROES = (Hero(), Hero(pet=True))
_DEPTH, _DESCEND = Status.DEPTH.value, Action.DESCEND.value  # looking up a member is too slow for every step
_BRANCHES = {2: Milestone.MINES, 4: Milestone.SOKOBAN}
_SPECIAL_LEVELS = {b"minetn": Milestone.MINETOWN, b"oracle": Milestone.ORACLE}
_PHRASES = (
    (b"door is locked", Heard.LOCKED),
    (b"staircase down here", Heard.STAIRS_HERE),
    (b"The door ", Heard.DOOR_PUSHED),
    (b"(for sale", Heard.FOR_SALE),
    (b"Really attack", Heard.PEACEFUL),
)
_KEYS = {
    **{move: bytes([key]) for move, key in enumerate(DIRECTION_KEYS)},
    **dict.fromkeys(range(Action.KICK_NORTH, Action.KICK_WEST + 1), bytes([_KICK])),
    **dict.fromkeys(range(Action.UNLOCK_NORTH, Action.UNLOCK_WEST + 1), b"a"),
    Action.WAIT: b"s",
    Action.SEARCH: b"%ds" % SEARCH_TURNS,
    Action.DESCEND: b">",
    Action.ASCEND: b"<",
    Action.PICK_UP: b",",
    Action.EAT: b"e",
    Action.PRAY: bytes([_PRAY]),
}


def options_for(start: Start) -> tuple[str, ...]:
    pet = () if start.hero.pet else ("pettype:none",)
    return (*OPTIONS, *pet, *character_options(start.character))


@functools.lru_cache(4096)  # most messages come again and again
def read_messages(text: bytes) -> tuple[int, bytes]:
    """The bits of `Heard` in these messages, and their message line."""
    return sum(bit for phrase, bit in _PHRASES if phrase in text), text[-255:].ljust(256, b"\0")


@functools.cache
def _archive_in(folder: Path) -> bytes:
    return (folder / "nhdat").read_bytes()


class Game:
    """Plays into `record`, an array that holds one RECORD.

    `minihack_data` is MiniHack's archive or its folder, or None for NetHack's own dungeon.
    """

    def __init__(self, record: np.ndarray, minihack_data: bytes | Path | None, **buffers: np.ndarray) -> None:
        data = minihack_data or Path(nethack.nethack.HACKDIR)
        self._archive = data if isinstance(data, bytes) else _archive_in(data)
        self._spawns_monsters = minihack_data is None
        self._record = record
        self._status, self._inventory = record["status"][0], record["inventory"][0]
        self._letters = np.zeros(self._inventory.shape, np.uint8)
        prompts, program, internal = (
            np.zeros(**nethack.OBSERVATION_DESC[key]) for key in ("misc", "program_state", "internal")
        )
        self._machine = Machine(
            glyphs=record["glyphs"][0],
            blstats=self._status,
            message=record["message"][0],
            inv_glyphs=self._inventory,
            inv_letters=self._letters,
            misc=prompts,
            program_state=program,
            internal=internal,
            **buffers,
        )
        self._internals = Internals(self._machine.library)
        self._press, self._exchange = self._machine.press, self._machine.exchange
        # Memory views read and write single numbers several times faster than arrays do.
        self._prompts, self._program, self._internal = prompts.data, program.data, internal.data
        self._message, self._status_line = record["message"][0].data, self._status.data
        self._end, self._steps, self._heard, self._pending = (
            record[field].data for field in ("end", "steps", "heard", "pending")
        )
        self._start, self._depth = Start(0, 0), 1

    def start(self, start: Start) -> None:
        self._start, self._depth = start, 1
        self._steps[0] = self._record["milestones"] = 0
        self._record["cause"] = b""
        self._record["prayed_at"] = -start.hero.turns_since_prayer
        if refusal := self._reset(start):
            self._finish(REFUSED, refusal.encode())
            self._pending[0] = False
        else:
            self._end[0], self._pending[0] = RUNNING, True

    def act(self, action: int) -> None:
        self._steps[0] += 1
        self._heard[0] = 0
        self._pending[0] = True
        one_level, meant = self._start.level is not None, self._meaning(action)
        if one_level and meant == _DESCEND and self._internal[_ON_STAIRS]:
            return self._finish(End.SOLVED)
        self._play(action)
        if self._machine.files.unsettled:
            self._machine.files.settle()
        depth = self._status_line[_DEPTH]
        if depth != self._depth and not self._exchange.done:
            self._note_floor()
        if self._program[0] or self._exchange.done:
            self._game_over()
        elif one_level and depth != 1:
            self._finish(End.DIED, b"left the level")  # NetHack's own dungeon lies below, and is held out
        elif self._start.goal_depth and depth >= self._start.goal_depth:
            self._finish(End.SOLVED)
        elif self._steps[0] >= self._start.max_steps:
            self._finish(End.TIMED_OUT)

    def close(self) -> None:
        self._machine.close()

    def _meaning(self, action: int) -> int:
        return action

    def _play(self, action: int) -> None:
        for key in _KEYS[action]:
            self._press(key)
        if self._message[0] or self._prompts[2] or self._prompts[1] or self._prompts[0] or self._program[0]:
            self._clear_prompts(action)

    def _reset(self, start: Start) -> str | None:
        """Begin the game, or say why it must not be played."""
        level = {} if start.level is None else {LEVEL_FILE.encode(): start.level}
        files = {b"nhdat": self._archive, **level}
        time_seed, day = DAYS[day_of(start.calendar, start.seed)]
        self._machine.start(files, start.seed, time_seed, ",".join(options_for(start)), self._spawns_monsters)
        if self._exchange.done:
            return "the game ended while loading it"
        self._internals.check_day(day)
        self._heard[0] = 0
        self._clear_prompts(None)
        x, y = self._status_line[Status.X], self._status_line[Status.Y]
        complaint = self._complaint()
        if not (0 <= x < WIDTH and 0 <= y < HEIGHT) or self._program[0]:
            return "the hero cannot be placed"
        if complaint:
            return f"the game complained: {complaint}"
        if start.position not in (None, (x, y)):
            return f"the hero cannot be placed at {start.position}"
        changed = start.hero not in _NEW_HEROES
        if changed:
            self._internals.set_hero(start.hero, self._status_line[Status.HIT_POINTS])
        if start.reveal:
            self._internals.reveal()
        if changed or start.reveal:
            greeting = bytes(self._message)
            self._press(_REDRAW)  # takes no time, but wipes the message line
            self._message[:] = greeting
        return None

    def _complaint(self) -> str:
        """When NetHack cannot build a level, it only logs the fact and plays a substitute."""
        lines = (self._machine.files.read(b"paniclog") or b"").decode(errors="replace").splitlines()
        # MiniHack has no files of rumours and epitaphs, and plays well without them.
        return next((line.split(": ", 1)[-1] for line in lines if line and "Can't open '" not in line), "")

    def _clear_prompts(self, action: int | None) -> None:
        """Press keys until the game wants a command or is over, and leave every message on the message line."""
        messages: list[bytes] = []
        for _ in range(_MAX_PROMPTS):
            if self._program[0] or self._exchange.done:
                break
            message = self._message.tobytes().partition(b"\0")[0]
            repeated = message in messages
            if message and not repeated:
                messages.append(message)
            asks_choice, asks_text, waits = self._prompts.tolist()
            if waits and action == Action.PICK_UP and not message:
                for key in b"%(\r":  # the menu of a pile: its food and its tools
                    self._press(key)
                action = None
            elif waits:
                self._press(_SPACE)
            elif asks_choice or asks_text:
                self._press(self._answer(action, message, repeated) if asks_choice else _ESCAPE)
            else:
                break
        else:
            raise StuckError(f"the game keeps prompting: {messages[-3:]}")
        heard, self._message[:] = read_messages(b"  ".join(messages))
        self._heard[0] |= heard

    def _answer(self, action: int | None, question: bytes, repeated: bool) -> int:
        if action == Action.EAT and (b"eat it?" in question or b"eat one?" in question):
            return ord("n")  # what lies on the floor may be rotten
        if action is None or repeated:
            return _ESCAPE
        if b"what direction" in question and Action.KICK_NORTH <= action <= Action.UNLOCK_WEST:
            return DIRECTION_KEYS[2 * (action % 4)]
        if b"want to eat" in question:
            return self._letter_of_first(IS_FOOD)
        if b"use or apply" in question:
            return self._letter_of_first(OPENS_LOCKS)
        return ord("y") if b"want to pray" in question or b"Unlock it" in question else _ESCAPE

    def _letter_of_first(self, wanted: np.ndarray) -> int:
        return int(next(iter(self._letters[wanted[self._inventory]]), _ESCAPE))

    def _note_floor(self) -> None:
        self._depth = self._status_line[Status.DEPTH]
        branch, name = self._status_line[Status.BRANCH], self._internals.special_level()
        self._record["milestones"] |= int(_BRANCHES.get(branch, 0) | _SPECIAL_LEVELS.get(name, 0))

    def _game_over(self) -> None:
        # We stop at the first question after death, while the status line is still there.
        if self._exchange.done or not self._status_line[Status.DEPTH]:
            self._status[:] = self._record["previous_status"][0]
        self._finish(End.DIED, self._internals.killer())

    def _finish(self, end: int, cause: bytes = b"") -> None:
        self._end[0] = end
        self._record["cause"] = cause
