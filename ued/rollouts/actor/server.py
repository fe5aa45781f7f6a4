"""Inside the server, which infers for each group in turn. As a process of its own, it never waits for the teacher."""

import os
import pickle
import sys
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from ued.core.policies import Decision, Policy
from ued.core.stopwatch import Stopwatch
from ued.core.world import Observation
from ued.io.resources import shared_array
from ued.nethack.record import SPECS
from ued.rollouts.actor.shared import PROGRESS, Reply, Setup, slot_dtype


class ServedPolicy(Policy, Protocol):
    def infer(
        self, observation: Observation, first: np.ndarray, students: np.ndarray, uniforms: np.ndarray
    ) -> Decision:
        """`decide`, with each slot's uniform number already drawn."""


class ServerSetup(NamedTuple):
    shared: Setup  # with every slot
    actors: int
    make_policy: bytes  # a pickled function, which can be loaded only once `import_path` is set
    folder: str  # the parent's working folder and `sys.path`, by which a user's network is found
    import_path: list[str]

    @property
    def descriptors(self) -> list[int]:
        return self.shared.descriptors

    @property
    def awake_seconds(self) -> float:
        return 0


class Server:
    def __init__(self, setup: ServerSetup) -> None:
        self._setup, self._actors = setup.shared, setup.actors
        shared = setup.shared
        self._chunk = shared_array(shared.chunk, slot_dtype(shared.shape, shared.layout.memory_size, shared.action_set))
        self._weights = shared_array(shared.weights, shared.layout.dtype)
        self._cursor = shared_array(shared.cursor, np.int64)
        make_policy: Callable[[], ServedPolicy] = pickle.loads(setup.make_policy)
        self._policies = [make_policy() for _ in shared.groups]

    def serve_chunk(self, order: tuple[int, np.ndarray]) -> Reply:
        """The order is the number of students, and every slot's recurrent state."""
        (students, memories), watch, rows = order, Stopwatch(), self._setup.shape.rows
        weights = [{name: block[name] for name in block.dtype.names} for block in self._weights[:students]]
        turns = list(zip(self._setup.groups, self._policies, strict=True))
        for group, policy in turns:
            policy.load(weights, memories[group.slots])
        watch.charge("inference")
        for time in range(rows + 1):
            for group, policy in turns:
                group.doorbells.wait_for_questions(self._actors)
                watch.start()
                self._infer(policy, self._chunk[group.slots.start : group.slots.stop], time)
                if time < rows:
                    group.doorbells.answer(time, self._actors)
                self._cursor[PROGRESS] += 1
                watch.charge("inference")
        return Reply({}, {}, watch.take(), 0)

    def _infer(self, policy: ServedPolicy, slots: np.ndarray, time: int) -> None:
        shape, row, shown = self._setup.shape, slots["rows"][:, time], SPECS[self._setup.action_set].observation
        if time % shape.sequence == 0:
            slots["memories"][:, time // shape.sequence] = policy.memories()
        observation = {key: slots["observations"][key][:, time].view(shown[key][1]) for key in shape.keys}
        decision = policy.infer(observation, row["first"], slots["students"][:, time], slots["noise"][:, time])
        row["action"], row["log_probability"] = decision.actions, decision.log_probabilities
        row["entropy"], row["values"][:, : policy.value_heads] = decision.entropies, decision.values


def open_server(setup: ServerSetup) -> Callable[..., Reply]:
    os.chdir(setup.folder)
    sys.path[:] = setup.import_path
    os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))  # unlike a worker, it must wake at once
    return Server(setup).serve_chunk
