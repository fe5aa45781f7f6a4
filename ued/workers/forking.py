"""Inside the nursery: it loads all that workers have in common, and then forks and reaps them."""

import fcntl
import gc
import os
import pickle
import pkgutil
import resource
import signal
import socket
import sys
from contextlib import suppress
from typing import NoReturn

from ued.io.signals import STOP_SIGNALS
from ued.workers.nursery import FORK, die_with
from ued.workers.serving import serve

_LONGEST_REQUEST, _MOST_DESCRIPTORS = 4096, 253
_WARM_UP = "ued.nethack.play.game:warm_up"


def _become_worker(received: list[int], numbers: list[int]) -> NoReturn:
    try:
        # First out of the way, since one may have arrived under another's number.
        moved = [fcntl.fcntl(file, fcntl.F_DUPFD, max(numbers) + 1) for file in received]
        for file in received:
            os.close(file)
        connection, lifeline = moved[:2]
        for file, number in zip(moved[2:], numbers[2:], strict=True):
            os.dup2(file, number)
            os.close(file)
        die_with(lifeline, os.getpid())
        serve(socket.socket(fileno=connection))
    finally:
        os._exit(0)  # unfinished games need no destructors


def _reap(worker: int, answer: int) -> None:
    os.kill(worker, signal.SIGKILL)  # it holds nothing that needs tidying
    status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
    with suppress(OSError):
        os.write(answer, b"%d" % status)


def _prepare() -> None:
    gc.disable()  # imports make no garbage, and looking for some takes a fifth of their time
    for number in STOP_SIGNALS:  # a terminal or a scheduler sends them to every process, and the parent handles them
        signal.signal(number, signal.SIG_IGN)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash is survived, and must not litter the user's folder
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with suppress(Exception):  # each worker then meets the same error, and reports it
        pkgutil.resolve_name(_WARM_UP)()
    gc.freeze()  # collections then skip everything that was imported
    gc.enable()


def main() -> None:
    _prepare()
    requests, workers = socket.socket(fileno=int(sys.argv[1])), {}
    while True:
        message, received, *_ = socket.recv_fds(requests, _LONGEST_REQUEST, _MOST_DESCRIPTORS)
        if not message:
            os._exit(0)
        job, ticket, numbers = pickle.loads(message)
        if job == FORK:
            workers[ticket] = os.fork()
            if not workers[ticket]:
                requests.close()
                _become_worker(received, numbers)
        elif ticket in workers:
            _reap(workers.pop(ticket), received[0])
        for file in received:
            os.close(file)
