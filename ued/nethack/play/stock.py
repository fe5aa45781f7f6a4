"""Our actions and observations over a game that stock NLE runs. Each key of a step goes to its environment."""

import ctypes
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ued.core import InputError
from ued.core.rule_versions import LATEST_RULES
from ued.core.world import RUNNING
from ued.nethack.actions import ActionSet
from ued.nethack.glyphs import SPECIES
from ued.nethack.native.internals import movement_address
from ued.nethack.native.library import LoadedLibrary
from ued.nethack.native.piles import Piles
from ued.nethack.play.action_keys import command_keys
from ued.nethack.play.controls import CONTROLS, DONE, GAME_OVER, KEY, MAX_PROMPTS
from ued.nethack.play.prompts import ESCAPE
from ued.nethack.play.step import CLEAR_PROMPTS, OBSERVE, STEP, advance
from ued.nethack.record import RECORD, SPECS, Status, StuckError, field_of
from ued.nethack.start import TURNS_SINCE_PRAYER_AT_START
from ued.nethack.verbs import Verb, allowed_verbs, bits_of

_SHOWN = {"glyphs": "glyphs", "blstats": "status", "message": "message", "inv_glyphs": "inventory"}
_TERMINAL = {"tty_chars": "screen", "tty_colors": "colours", "tty_cursor": "cursor"}
_PRIVATE = {"inv_letters": "letters", "program_state": "program", "internal": "internal"}
_PROMPTS = slice(1, 4)  # of "internal"
_KEYS = range(256)
_ONLY_SLOT = np.zeros(1, np.int64)

# A game calls back into these for as long as its environment lives.
_piles_of: weakref.WeakKeyDictionary[Any, Piles] = weakref.WeakKeyDictionary()


class StockGame:
    """`send` steps the environment `nle` with one of its own actions, and returns whether the episode is over."""

    def __init__(
        self,
        nle: Any,
        action_set: ActionSet,
        verbs: Sequence[str] | None,
        observation: int,
        send: Callable[[int], bool],
    ) -> None:
        self._nle, self._action_set, self._send = nle, action_set, send
        self._shown = _SHOWN | (_TERMINAL if action_set == "keyboard" else {})
        self._buffers = nle.nethack._obs_buffers
        if lacking := [key for key in (*self._shown, *_PRIVATE) if key not in self._buffers]:
            raise InputError(f"this agent needs {', '.join(lacking)} among the environment's observation_keys")
        commands = [int(nle.actions[action]) for action in range(nle.action_space.n)]
        self._offered = np.isin(command_keys(action_set), commands)
        # A command's prompts may need any key. Its own actions keep their numbers, which MiniHack's rewards rely on.
        nle.actions = (*nle.actions, *(key for key in _KEYS if key not in nle.actions))
        self._stock_actions = {key: nle.actions.index(key) for key in _KEYS}
        self._records, self._all_controls = np.zeros(1, RECORD), np.zeros(1, CONTROLS)
        self._record, self._controls = self._records[0], self._all_controls[0]
        self._failure: BaseException | None = None
        self._callback = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)(self._press_for_the_step)
        self._controls["observation"] = observation
        self._set_controls(verbs)

    def _set_controls(self, verbs: Sequence[str] | None) -> None:
        controls = self._controls
        controls["step_function"] = ctypes.cast(self._callback, ctypes.c_void_p).value
        controls["keyboard"] = self._action_set == "keyboard"
        controls["rules"] = LATEST_RULES
        controls["max_steps"] = np.iinfo(np.int64).max
        if self._action_set == "items":
            offered = bits_of(*(verb for verb in Verb if self._offered[verb]))
            controls["allowed_verbs"] = allowed_verbs(verbs and tuple(verbs)) & offered
            controls["record_address"] = self._records.ctypes.data
            controls["own_address"] = self._all_controls.ctypes.data

    def begin(self) -> None:
        """After the environment's `reset`, which loads NetHack's library anew."""
        record, controls = self._record, self._controls
        library = LoadedLibrary.at(self._nle.nethack.dlpath)
        piles = _piles_of[self._nle] = Piles(library, self._all_controls["wanted_thing"])
        piles.ticks_supplies = self._action_set == "compact"
        controls["supply_function"] = piles.holds_supply
        controls["movement_address"] = movement_address(library)
        controls["ground_function"] = library.symbol("back_to_glyph").start
        if self._action_set == "items":
            from ued.nethack.play.items.entry import connect

            connect(controls, library)
        record["steps"] = record["heard"] = controls["floors_left"] = controls["exchange"][DONE] = 0
        record["end"], record["prayed_at"] = RUNNING, -TURNS_SINCE_PRAYER_AT_START
        self._read_buffers()
        self._advance(CLEAR_PROMPTS)
        record["species"] = SPECIES[record["glyphs"][record["status"][Status.Y], record["status"][Status.X]]]
        self._advance(OBSERVE)

    def act(self, action: int) -> None:
        self._record["action"] = action
        self._advance(STEP)
        # Our game ends at the first question after death, and NLE's after the last.
        for _ in range(MAX_PROMPTS):
            if not self._controls["program"][GAME_OVER] or self._controls["exchange"][DONE]:
                return
            self._controls["exchange"][DONE] = self._send(self._stock_actions[ESCAPE])
        raise StuckError("the game is over, and its environment does not end the episode")

    def observation(self) -> dict[str, np.ndarray]:
        kinds = SPECS[self._action_set].observation
        seen = {key: self._record[field_of(self._action_set, key)].astype(kind) for key, (_, kind) in kinds.items()}
        if "mask" in seen:
            is_mid_command = not seen["mask"][Verb.WAIT] if self._action_set == "items" else False
            if not is_mid_command and (seen["mask"] & self._offered).any():
                seen["mask"] &= self._offered
        return seen

    def _advance(self, job: int) -> None:
        advance(self._records, self._all_controls, job, _ONLY_SLOT, np.zeros(1, np.int64))
        if failure := self._failure:
            self._failure = None
            raise failure

    def _press_for_the_step(self, *_: int) -> int:
        """Compiled code calls this, and no exception can pass through it."""
        exchange = self._controls["exchange"]
        try:
            exchange[DONE] = self._send(self._stock_actions[int(exchange[KEY])])
            if not exchange[DONE]:  # NLE then blanks the screen, and the last one that it showed is of more use
                self._read_buffers()
        except BaseException as failure:
            self._failure, exchange[DONE] = failure, True
        return 0

    def _read_buffers(self) -> None:
        for key, field in self._shown.items():
            self._record[field] = self._buffers[key]
        for key, field in _PRIVATE.items():
            self._controls[field] = self._buffers[key]
        self._controls["prompts"] = self._buffers["internal"][_PROMPTS]
