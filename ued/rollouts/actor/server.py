"""Inside the server, which infers for each group in turn. As a process of its own, it never waits for the teacher."""

import os
from collections.abc import Callable
from typing import Protocol, Self

import numpy as np

from ued.core.packed import PackedObservations
from ued.core.policies import Decision, Policy
from ued.core.stopwatch import Stopwatch
from ued.core.world import Observation
from ued.io.resources import shared_array
from ued.rollouts.actor.shared import Reply, Setup
from ued.workers.serving import PROGRESS


class ServedPolicy(Policy, Protocol):
    def infer(
        self, observation: Observation, first: np.ndarray, students: np.ndarray, uniforms: np.ndarray
    ) -> Decision:
        """`decide`, with each slot's uniform number already drawn."""

    def for_another_group(self) -> Self: ...


class Server:
    def __init__(self, given: tuple[Setup, int, Callable[[], ServedPolicy]], cursor: np.ndarray) -> None:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))  # unlike a worker, it must wake at once
        self._setup, self._actors, make_policy = given
        self._cursor = cursor
        self._chunk = self._setup.shared_chunk()
        self._weights = shared_array(self._setup.weights, self._setup.layout.dtype)
        self._banks = self._setup.shared_banks()
        policy = make_policy()
        self._policies = [policy.for_another_group() for _ in self._setup.groups]

    def __call__(self, order: tuple[int, np.ndarray, int]) -> Reply:
        """The order is the number of students, every slot's recurrent state, and the bank of the observations."""
        students, memories, bank = order
        watch = Stopwatch()
        rows = self._setup.shape.rows
        weights = [{name: block[name] for name in block.dtype.names} for block in self._weights[:students]]
        turns = list(zip(self._setup.groups, self._policies, strict=True))
        for group, policy in turns:
            policy.load(weights, memories[group.slots])
        watch.charge("inference")
        for time in range(rows + 1):
            for group, policy in turns:
                group.doorbells.wait_for_questions(self._actors)
                watch.start()
                share = slice(group.slots.start, group.slots.stop)
                self._infer(policy, PackedObservations(self._banks[bank, time, share], self._banks), share, time)
                if time < rows:
                    group.doorbells.answer(time, self._actors)
                self._cursor[PROGRESS] += 1
                watch.charge("inference")
        return Reply({}, {}, {}, watch.take())

    def _infer(self, policy: ServedPolicy, observation: Observation, share: slice, time: int) -> None:
        slots = self._chunk[share]
        shape, row = self._setup.shape, slots["rows"][:, time]
        if time % shape.sequence == 0:
            slots["memories"][:, time // shape.sequence] = policy.memories()
        decision = policy.infer(observation, row["first"], slots["students"][:, time], slots["noise"][:, time])
        row["action"], row["log_probability"] = decision.actions, decision.log_probabilities
        row["entropy"], row["values"][:, : policy.value_heads] = decision.entropies, decision.values
