"""The step loop, compiled: observe, infer, sample, press keys, answer prompts, and write the row.

A game is played for as long as it can be before the next has its turn, so it stays in the processor's cache.
"""

from typing import Any, NamedTuple

import numpy as np

from ued.core.kernels import inner, kernel, nanoseconds
from ued.core.world import RUNNING
from ued.nethack.play.step import step
from ued.nethack.record import PLACE
from ued.rollouts.actor.copying import copy_observation
from ued.students.layers.kernels import copy_into, scratch
from ued.students.layers.senses import Seen
from ued.students.layers.stack import network_step

GAMES, INFERENCE = range(2)  # in `Tools.nanoseconds`


class Slot(NamedTuple):
    record: np.ndarray  # [1]
    record_bytes: np.ndarray
    seen: Seen
    controls: np.ndarray  # [1]
    memory: np.ndarray  # [size]: the student's recurrent state
    noise: np.ndarray  # [time]: a uniform number for each action
    rows: np.ndarray  # [time + 1]
    observations: np.ndarray  # [time + 1, byte]
    memories: np.ndarray  # [sequence + 1, size]


class Tools(NamedTuple):
    """What all of an actor's slots share."""

    copies: np.ndarray  # [key, 3]: where an observation lies in a record, where it is stored, and its bytes
    logits: np.ndarray  # room for them
    values: np.ndarray  # likewise
    sequence: int
    clock: np.ndarray
    nanoseconds: np.ndarray


@inner()
def _write_state(slot: Any, tools: Any, time: int) -> None:
    copy_observation(slot.observations[time], slot.record_bytes, tools.copies)
    if time % tools.sequence == 0:
        copy_into(slot.memories[time // tools.sequence], slot.memory)


@inner(error_model="numpy")
def _sample(logits: Any, mask: Any, uniform: float) -> tuple[int, float, float]:
    """An action, its log probability, and the entropy as a fraction of its maximum. An empty `mask` allows all."""
    policy = scratch(len(logits))
    highest = np.float32(-np.inf)
    for action in range(len(policy)):
        if not len(mask) or mask[action]:
            highest = max(highest, logits[action])
    total = weighted = 0.0
    for action in range(len(policy)):
        policy[action] = np.exp(logits[action] - highest) if not len(mask) or mask[action] else np.float32(0)
        total += policy[action]
        weighted += policy[action] * (logits[action] - highest)
    chosen, cumulative = 0, np.float64(policy[0])
    while cumulative <= uniform * total and chosen + 1 < len(policy):
        chosen += 1
        cumulative += policy[chosen]
    entropy = np.log(total) - weighted / total
    return chosen, logits[chosen] - highest - np.log(total), entropy / np.log(max(len(policy), 2))


@inner()
def _play(slot: Any, weights: Any, tools: Any, time: int, turn: int) -> int:
    game, controls = slot.record[0], slot.controls[0]
    began = nanoseconds(tools.clock)
    while True:
        row = slot.rows[time]
        row.first = game.steps == 0
        if row.first:
            slot.memory[:] = 0
        _write_state(slot, tools, time)
        network_step(weights, slot.seen, slot.memory, tools.logits, tools.values)
        for head in range(len(tools.values)):
            row.values[head] = tools.values[head]
        if game.end != RUNNING or time == len(slot.noise):
            tools.nanoseconds[INFERENCE] += nanoseconds(tools.clock) - began
            return time + 1
        action, row.log_probability, row.entropy = _sample(tools.logits, slot.seen.mask, slot.noise[time])
        row.action, row.turn, row.acted = action, turn, True  # before the step, so that a crash can be repeated
        for axis in range(len(PLACE)):
            row.place[axis] = game.status[PLACE[axis]]
        inferred = nanoseconds(tools.clock)
        tools.nanoseconds[INFERENCE] += inferred - began

        must_tidy = step(game, controls, action)
        row.reward, row.end = game.reward, game.end
        time += 1
        began = nanoseconds(tools.clock)
        tools.nanoseconds[GAMES] += began - inferred
        if must_tidy and game.end == RUNNING:
            return time


@kernel()
def play(slot: Any, weights: Any, tools: Any, time: int, turn: int) -> int:
    """Play on from row `time`, until the game or the chunk has ended or `Game.tidy` is due. Returns the next row."""
    return _play(slot, weights, tools, time, turn)
