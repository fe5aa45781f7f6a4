"""A world of Python's whose slots are shared among worker processes, which step at the same time."""

import os
import pickle
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from types import ModuleType
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from ued.core import UedError
from ued.core.world import Observation, Spec, Step, World
from ued.nethack.pool.process import WorkerError, WorkerLostError, WorkerProcess, shares_of

Starts = Mapping[int, tuple[Any, int]]
_PATIENCE = 3600  # seconds for one step


class _Setup(NamedTuple):
    make_world: bytes
    slots: int
    folder: str
    module_folders: list[str]
    environment: dict[str, str]
    descriptors: list[int] = []  # noqa: RUF012
    awake_seconds: float = 0.001


def open_share(setup: _Setup) -> Callable[[tuple[np.ndarray, Starts] | None], Any]:
    """Called in a worker. The order None closes its world."""
    os.chdir(setup.folder)
    os.environ.update(setup.environment)
    sys.path[:] = setup.module_folders
    world = pickle.loads(setup.make_world)(setup.slots)
    return lambda order: world.close() if order is None else (world.step(*order), world.observation)


def spread(make_world: Callable[[int], World], slots: int, workers: int, by_value: Sequence[ModuleType]) -> World:
    """`by_value` are modules that a worker could not import. A world that cannot be sent is stepped here."""
    with closing(make_world(1)) as example:
        spec = example.spec
    for module in by_value:
        cloudpickle.register_pickle_by_value(module)
    try:
        return SpreadWorld(cloudpickle.dumps(make_world), spec, slots, workers)
    except (pickle.PicklingError, TypeError, WorkerError, WorkerLostError) as error:
        reason = str(error).strip().rpartition("\n")[2]
        warnings.warn(f"this environment is stepped in the main process, as no worker can: {reason}", stacklevel=2)
        return make_world(slots)
    finally:
        for module in by_value:
            cloudpickle.unregister_pickle_by_value(module)


class SpreadWorld:
    def __init__(self, make_world: bytes, spec: Spec, slots: int, workers: int) -> None:
        self.spec, self.slots, self._shares = spec, slots, shares_of(slots, workers)
        self.observation = {key: np.zeros((slots, *shape), kind) for key, (shape, kind) in spec.observation.items()}
        setups = [_Setup(make_world, len(share), os.getcwd(), sys.path, dict(os.environ)) for share in self._shares]
        self._workers = [WorkerProcess(f"{__name__}:open_share", setup, _PATIENCE) for setup in setups]
        self._is_between_steps = False
        try:
            for worker in self._workers:
                worker.wait_until_ready()
        except BaseException:
            self.close()
            raise
        self._is_between_steps = True

    def prepare(self, levels: Sequence[Any]) -> None:
        pass

    def step(self, actions: np.ndarray, starts: Starts) -> Step:
        self.submit(actions, starts)
        return self.collect()

    def submit(self, actions: np.ndarray, starts: Starts) -> None:
        self._is_between_steps = False
        for worker, share in zip(self._workers, self._shares, strict=True):
            own_starts = {slot - share.start: start for slot, start in starts.items() if slot in share}
            worker.send((actions[share.start : share.stop], own_starts))

    def collect(self) -> Step:
        steps, won = [], set[int]()
        for worker, share in zip(self._workers, self._shares, strict=True):
            step, observation = self._reply_of(worker)
            for key, array in observation.items():
                self.observation[key][share.start : share.stop] = array
            steps.append(step)
            won.update(share.start + slot for slot in step.won)
        self._is_between_steps = True
        rewards, ends = np.concatenate([step.rewards for step in steps]), np.concatenate([step.ends for step in steps])
        return Step(rewards, ends, won=frozenset(won))

    def close(self) -> None:
        workers, self._workers = self._workers, []
        try:
            for worker in workers if self._is_between_steps else ():
                worker.send(None)  # a wrapper may have a video or a log to finish
                self._reply_of(worker)
        finally:
            for worker in workers:
                worker.close()

    @staticmethod
    def _reply_of(worker: WorkerProcess) -> tuple[Step, Observation]:
        try:
            return worker.wait()
        except WorkerLostError as loss:
            raise UedError(f"an environment's worker was lost: {loss}") from None
