"""A world of Python's whose slots are shared among worker processes, which step at the same time."""

import pickle
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from ued.core import UedError
from ued.core.world import Observation, Spec, Step, World
from ued.io.portable import portable
from ued.workers.process import Worker, WorkerError, WorkerLostError
from ued.workers.supervisor import Limits, Supervisor, shares_of

Starts = Mapping[int, tuple[Any, int]]
_LIMITS = Limits(patience=3600)
_AWAKE_SECONDS = 0.001


def open_share(setup: tuple[bytes, int], cursor: np.ndarray) -> Callable[[tuple[np.ndarray, Starts] | None], Any]:
    """Called in a worker. The order None closes its world."""
    make_world, slots = setup
    world = pickle.loads(make_world)(slots)
    return lambda order: world.close() if order is None else (world.step(*order), world.observation)


def spread(make_world: Callable[[int], World], slots: int, workers: int, modules: Sequence[str]) -> World:
    """`modules` are those that a worker could not import. A world that cannot be sent is stepped here."""
    with closing(make_world(1)) as example:
        spec = example.spec
    try:
        return SpreadWorld(portable(make_world, modules), spec, slots, workers)
    except (pickle.PicklingError, TypeError, WorkerError) as error:
        reason = str(error).strip().rpartition("\n")[2]
        warnings.warn(f"this environment is stepped in the main process, as no worker can: {reason}", stacklevel=2)
        return make_world(slots)


def _reply_of(worker: Worker) -> tuple[Step, Observation]:
    try:
        return worker.wait()
    except WorkerLostError as loss:
        raise UedError(f"an environment's worker was lost: {loss}") from None


class SpreadWorld:
    def __init__(self, make_world: bytes, spec: Spec, slots: int, workers: int) -> None:
        self.spec = spec
        self.slots = slots
        self.observation = {key: np.zeros((slots, *shape), kind) for key, (shape, kind) in spec.observation.items()}
        self._is_between_steps = True
        self._supervisor = Supervisor(min(slots, workers), _LIMITS)
        with self._supervisor.closing_on_error():
            for share in shares_of(slots, workers):
                setup = make_world, len(share)
                self._supervisor.start(f"{__name__}:open_share", setup, share, _AWAKE_SECONDS, is_users=True)
            self._supervisor.wait_until_ready()

    def prepare(self, levels: Sequence[Any]) -> None:
        pass

    def step(self, actions: np.ndarray, starts: Starts) -> Step:
        self.submit(actions, starts)
        return self.collect()

    def submit(self, actions: np.ndarray, starts: Starts) -> None:
        self._is_between_steps = False
        for worker in self._supervisor.workers:
            own_starts = {slot - worker.slots.start: start for slot, start in starts.items() if slot in worker.slots}
            worker.send((actions[worker.slots], own_starts))

    def collect(self) -> Step:
        steps, won = [], set[int]()
        for worker in self._supervisor.workers:
            step, observation = _reply_of(worker)
            for key, array in observation.items():
                self.observation[key][worker.slots.start : worker.slots.stop] = array
            steps.append(step)
            won.update(worker.slots[slot] for slot in step.won)
        self._is_between_steps = True
        rewards, ends = np.concatenate([step.rewards for step in steps]), np.concatenate([step.ends for step in steps])
        return Step(rewards, ends, won=frozenset(won))

    def close(self) -> None:
        try:
            for worker in self._supervisor.workers if self._is_between_steps and self._supervisor.close.alive else ():
                worker.send(None)  # a wrapper may have a video or a log to finish
                _reply_of(worker)
        finally:
            self._supervisor.close()
