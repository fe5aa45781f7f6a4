"""With no core to spare, a learner that shares its own with an actor ends last, and the others then stand idle."""

import ctypes
import os
from collections.abc import Sequence

from ued.nethack.pool.process import WorkerProcess

_libc = ctypes.CDLL(None)


def keep_core_from(actors: Sequence[WorkerProcess]) -> None:
    """While this process has work of its own."""
    cores = os.sched_getaffinity(0)
    if 1 < len(cores) <= len(actors):
        for actor in actors:
            actor.keep_to(cores - {_libc.sched_getcpu()})


def give_core_to(actors: Sequence[WorkerProcess]) -> None:
    """Before this process waits for them."""
    cores = os.sched_getaffinity(0)
    if 1 < len(cores) <= len(actors):
        actors[-1].keep_to({_libc.sched_getcpu()})  # the kernel would take milliseconds to move one
        for actor in actors:
            actor.keep_to(cores)
