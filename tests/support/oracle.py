"""A step of the game in plain Python, against which the compiled one is checked."""

import ctypes

from nle import nethack

from ued import End
from ued.core.world import IDLE, RUNNING
from ued.nethack.actions import DIRECTION_KEYS, Action
from ued.nethack.glyphs import IS_FOOD, OPENS_LOCKS, Thing
from ued.nethack.play.game import Game
from ued.nethack.play.step import OBSERVE
from ued.nethack.record import Heard, Status

ESCAPE, ON_STAIRS = 27, 4
KEYS = [*(bytes([key]) for key in DIRECTION_KEYS), *[b"\4"] * 4, *[b"a"] * 4]
KEYS += [b"s", b"10s", b">", b"<", b",", b"e", b"\xf0"]
MEANINGS = {key: move for move, key in enumerate(DIRECTION_KEYS)} | {ord("s"): Action.WAIT, ord(">"): Action.DESCEND}
PHRASES = {
    b"door is locked": Heard.LOCKED,
    b"staircase down here": Heard.STAIRS_HERE,
    b"ladder down here": Heard.STAIRS_HERE,
    b"objects here": Heard.PILE,
    b"now in non-scoring explore mode": Heard.EXPLORE_MODE,
    b"The door ": Heard.DOOR_PUSHED,
    b"(for sale": Heard.FOR_SALE,
    b"Really attack": Heard.PEACEFUL,
}


class PlainGame(Game):
    """It leaves out the reward and the memory of other floors, which have their own tests."""

    def act(self, action):
        record, controls = self._record, self._controls
        record["steps"] += 1
        movement = ctypes.c_short.from_address(int(controls["movement_address"]))
        before = int(self._status[Status.TURN]), movement.value
        record["heard"], record["action"] = 0, action
        if controls["keyboard"]:
            record["action"] = IDLE if controls["prompts"].any() else MEANINGS.get(nethack.ACTIONS[action], IDLE)
        if controls["one_level"] and record["action"] == Action.DESCEND and controls["internal"][ON_STAIRS]:
            record["end"] = End.SOLVED
        else:
            (self._play_key if controls["keyboard"] else self._play_action)(action)
            record["end"] = self._ending()
        if record["heard"] & Heard.PILE and record["end"] == RUNNING:
            supplies = self._piles.supplies_at(int(self._status[Status.X]) + 1, int(self._status[Status.Y]))
            record["underfoot"] = Thing.SUPPLY if supplies else Thing.OBJECT
        is_later = self._status[Status.TURN] > before[0]
        record["took_time"] = is_later or (not self._machine.is_done and movement.value != before[1])
        self._advance(OBSERVE)
        self.tidy()

    @property
    def _message(self):
        return self._record["message"].tobytes().partition(b"\0")[0]

    @property
    def _is_over(self):
        return self._controls["program"][0] or self._machine.is_done

    def _press(self, keys):
        for key in keys:
            self._machine.press(key)

    def _show(self, text):
        self._record["heard"] = sum(bit for phrase, bit in PHRASES.items() if phrase in text)
        self._record["message"] = list(text[-255:].ljust(256, b"\0"))

    def _play_key(self, action):
        self._press([nethack.ACTIONS[action]])
        if b"You begin praying" in self._message:
            self._record["action"] = Action.PRAY
        self._show(self._message)

    def _play_action(self, action):
        self._press(KEYS[action])
        messages = []
        while not self._is_over:
            message, repeated = self._message, self._message in messages
            if message and not repeated:
                messages.append(message)
            asks_choice, asks_text, waits = self._controls["prompts"]
            if waits and action == Action.PICK_UP and not message:
                self._press(b"\r")
                action = None
            elif waits:
                self._press(b" ")
            elif asks_choice or asks_text:
                self._press([self._answer(action, message, repeated) if asks_choice else ESCAPE])
            else:
                break
        self._show(b"  ".join(messages))

    def _answer(self, action, question, repeated):
        if action == Action.EAT and (b"eat it?" in question or b"eat one?" in question):
            return ord("n")
        if action is None or repeated:
            return ESCAPE
        if b"what direction" in question and Action.KICK_NORTH <= action <= Action.UNLOCK_WEST:
            return DIRECTION_KEYS[2 * (action % 4)]
        for phrase, wanted in ((b"want to eat", IS_FOOD), (b"use or apply", OPENS_LOCKS)):
            if phrase in question:
                return int(next(iter(self._controls["letters"][wanted[self._record["inventory"]]]), ESCAPE))
        return ord("y") if b"want to pray" in question or b"Unlock it" in question else ESCAPE

    def _ending(self):
        depth, controls = self._status[Status.DEPTH], self._controls
        if self._is_over:
            if self._machine.is_done or not depth:
                self._status[:] = self._record["previous_status"]
            return End.DIED
        if controls["one_level"] and depth != 1:
            return End.DIED
        return End.TIMED_OUT if self._record["steps"] >= controls["max_steps"] else RUNNING
