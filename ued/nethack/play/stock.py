"""Our actions and observations over a game that stock NLE runs. Each key of a step goes to its environment."""

import ctypes
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from ued.core import InputError
from ued.core.errors import StuckError
from ued.core.rule_versions import LATEST_OBSERVATION, LATEST_RULES
from ued.core.world import RUNNING
from ued.nethack.glyphs import SPECIES
from ued.nethack.interface import Interface
from ued.nethack.native.library import LoadedLibrary
from ued.nethack.native.piles import Piles
from ued.nethack.play.action_keys import command_keys
from ued.nethack.play.binding import BUFFERS, PRIVATE_BUFFERS, TERMINAL_BUFFERS, bind, check_features
from ued.nethack.play.controls import CONTROLS, DONE, GAME_OVER, KEY, MAX_PROMPTS
from ued.nethack.play.prompts import ESCAPE
from ued.nethack.play.step import CLEAR_PROMPTS, OBSERVE, STEP, advance
from ued.nethack.record import RECORD, Status
from ued.nethack.start import TURNS_SINCE_PRAYER_AT_START
from ued.nethack.verbs import Verb, allowed_verbs, bits_of

_PROMPTS = slice(1, 4)  # of "internal"
_KEYS = range(256)
_ONLY_SLOT = np.zeros(1, np.int64)

# A game calls back into these for as long as its environment lives.
_piles_of: weakref.WeakKeyDictionary[Any, Piles] = weakref.WeakKeyDictionary()


class StockGame:
    """`send` steps the environment `nle` with one of its own actions, and returns whether the episode is over."""

    def __init__(self, nle: Any, interface: Interface, send: Callable[[int], bool]) -> None:
        self._nle, self._interface, self._send = nle, interface, send
        self._shown = BUFFERS | (TERMINAL_BUFFERS if interface.action_set == "keyboard" else {})
        self._buffers = nle.nethack._obs_buffers
        if lacking := [key for key in (*self._shown, *PRIVATE_BUFFERS) if key not in self._buffers]:
            raise InputError(f"this agent needs {', '.join(lacking)} among the environment's observation_keys")
        commands = [int(nle.actions[action]) for action in range(nle.action_space.n)]
        self._offered = np.isin(command_keys(interface.action_set)[: interface.spec.actions], commands)
        # A command's prompts may need any key. Its own actions keep their numbers, which MiniHack's rewards rely on.
        nle.actions = (*nle.actions, *(key for key in _KEYS if key not in nle.actions))
        self._stock_actions = {key: nle.actions.index(key) for key in _KEYS}
        self._records, self._all_controls = np.zeros(1, RECORD), np.zeros(1, CONTROLS)
        self._record, self._controls = self._records[0], self._all_controls[0]
        self._failure: BaseException | None = None
        self._callback = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)(self._press_for_the_step)
        self._controls["step_function"] = ctypes.cast(self._callback, ctypes.c_void_p).value
        self._controls["rules"] = LATEST_RULES
        self._controls["observation"] = interface.observation or LATEST_OBSERVATION
        self._controls["max_steps"] = np.iinfo(np.int64).max
        offered = bits_of(*(verb for verb in Verb if verb < len(self._offered) and self._offered[verb]))
        self._controls["allowed_verbs"] = allowed_verbs(interface.verbs) & offered

    def begin(self) -> None:
        """After the environment's `reset`, which loads NetHack's library anew."""
        record, controls = self._record, self._controls
        library = LoadedLibrary.at(self._nle.nethack.dlpath)
        piles = _piles_of[self._nle] = Piles(library, self._all_controls["wanted_thing"])
        piles.ticks_supplies = self._interface.action_set == "compact"
        bind(self._records, self._all_controls, library, piles, self._interface)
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
        check_features(self._controls, self._interface)
        seen = {key: array[0].copy() for key, array in self._interface.shown(self._records).items()}
        if "mask" in seen:
            is_mid_command = not seen["mask"][Verb.WAIT] if self._interface.action_set == "items" else False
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
        for key, field in PRIVATE_BUFFERS.items():
            self._controls[field] = self._buffers[key]
        self._controls["prompts"] = self._buffers["internal"][_PROMPTS]
