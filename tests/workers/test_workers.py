"""Games outlive their workers and their scratch folder, and nothing outlives the parent."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import warnings
import zlib
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import CRASHES, HANGS, VALID_DES, FatalLimit, hall, minihack_world, nethack_world, worker_ids

from ued import End, UedError
from ued.benchmarks.scripted import Scripted
from ued.core.world import IDLE, RUNNING
from ued.io.scratch import make_scratch, remove_scratch
from ued.levels.fullgame import FullGame
from ued.levels.minihack.dungeon import Dungeon
from ued.nethack.actions import Action
from ued.nethack.goals import Reward
from ued.nethack.native.compiler import Compiler
from ued.nethack.record import Status
from ued.workers.nursery import nursery
from ued.workers.process import WorkerError
from ued.workers.supervisor import Limits

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:A worker is being replaced")]

SLOTS = 6


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def seen(world, slots=slice(None)):
    return {key: zlib.crc32(array[slots].tobytes()) for key, array in world.observation.items()}


def play(world, before=None, during=None):
    """Short games of random allowed actions. Slot 0 is never restarted, and slot 1 often rests."""
    rng, space, free, trace = np.random.default_rng(0), Dungeon(), range(SLOTS), []
    for tick in range(60):
        actions = (rng.random((SLOTS, len(Action))) * world.observation["mask"]).argmax(1)
        if tick % 3:
            actions[1] = IDLE
        starts = {slot: (replace(space.sample(rng), max_steps=4 + 4 * slot), tick) for slot in free}
        (before or {}).get(tick, lambda: None)()
        world.submit(actions, starts)
        (during or {}).get(tick, lambda: None)()
        step = world.collect()
        free = [slot for slot in range(1, SLOTS) if step.ends[slot]]
        trace.append((seen(world), step.rewards.tolist(), step.ends.tolist(), step.refused))
    return trace


def scouting_world(workers, **limits):
    return closing(
        minihack_world(SLOTS, workers, Limits(**limits), reward=Reward(scout=0.1, step=-0.01), calendar="random")
    )


@pytest.fixture(scope="module")
def unbroken():
    with scouting_world(1) as world:
        return play(world)


def test_lost_workers_change_no_game(unbroken):
    with scouting_world(2) as world, warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")

        def send(worker, number):
            return lambda: os.kill(worker_ids(world)[worker], number)

        trace = play(world, {13: send(0, signal.SIGKILL)}, {30: send(1, signal.SIGSEGV)})
        assert trace == unbroken
        assert (world.supervisor.replaced, world.set_aside) == (2, [])
    assert [warning.category for warning in warned] == [RuntimeWarning]


def test_a_stopped_worker_is_replaced_even_if_its_order_cannot_be_sent(monkeypatch):
    with closing(minihack_world(1, limits=Limits(patience=1))) as world:
        world.step(np.array([IDLE]), {0: (VALID_DES, 0)})
        expected = seen(world)
        os.kill(worker_ids(world)[0], signal.SIGSTOP)
        larger_than_a_socket_holds = Compiler().compile(VALID_DES) + bytes(2**20)
        monkeypatch.setattr(Compiler, "compile", lambda *_: larger_than_a_socket_holds)
        assert not world.step(np.array([IDLE]), {0: (VALID_DES, 0)}).refused
        assert (seen(world), world.supervisor.replaced) == (expected, 1)


def test_a_worker_is_recycled_unnoticed(unbroken):
    with scouting_world(1, games_per_worker=15) as world:
        first = worker_ids(world)
        assert play(world) == unbroken
        assert worker_ids(world) != first
        assert world.supervisor.replaced == 0


def test_the_nursery_may_die_before_or_with_its_workers(unbroken, new_nursery):
    with scouting_world(2) as world:

        def kill(worker):
            return lambda: (nursery().process.kill(), os.kill(worker_ids(world)[worker], signal.SIGKILL))

        assert play(world, {5: lambda: nursery().process.kill(), 20: kill(0), 40: kill(0)}) == unbroken


def test_a_closed_worker_leaves_no_process_and_a_new_one_has_its_parents_cores():
    cores = os.sched_getaffinity(0)
    nursery()
    os.sched_setaffinity(0, {max(cores)})
    try:
        with closing(nethack_world(2, 2)) as pool:
            workers = worker_ids(pool)
            assert [os.sched_getaffinity(worker) for worker in workers] == [{max(cores)}] * 2
    finally:
        os.sched_setaffinity(0, cores)
    assert not any(Path(f"/proc/{worker}").exists() for worker in workers)


def test_a_worker_that_cannot_start_or_keeps_dying_is_an_error(monkeypatch, new_nursery):
    with closing(nethack_world(1)) as pool:
        pool.step(np.array([IDLE]), {0: (FullGame(), 0)})
        monkeypatch.setattr(sys, "executable", shutil.which("false"))
        nursery().process.kill()
        os.kill(worker_ids(pool)[0], signal.SIGKILL)
        with pytest.raises(WorkerError, match="no game to blame"):
            pool.step(np.array([Action.WAIT]), {})
        assert not pool.supervisor.scratch.exists()
    with pytest.raises(WorkerError, match="could not start"):
        nethack_world(1)


def test_games_that_crash_are_set_aside_and_the_others_go_on(table):
    good, east = hall("@...>"), np.full(3, Action.EAST)
    doomed = SimpleNamespace(to_des=hall("@....>").to_des, max_steps=FatalLimit(2))
    with closing(minihack_world(3, reward=Reward(step=-1))) as world:
        step = world.step(np.full(3, IDLE), {0: (good, 1), 1: (CRASHES, 2), 2: (doomed, 3)})
        assert list(step.refused) == [1] and "crashed" in step.refused[1]
        assert not world.step(east, {}).refused
        step = world.step(east, {})
        assert list(step.refused) == [2] and "crashed" in step.refused[2]
        assert (step.rewards.tolist(), step.ends.tolist()) == ([-1, 0, 0], [RUNNING] * 3)
        assert list(world.step(east, {1: (CRASHES, 7), 2: (doomed, 8)}).refused) == [1, 2]
        assert world.supervisor.replaced == 4
        table.start(good, 1)
        table.act(*east)
        assert seen(world, 0) == seen(table.world, 0)
        first, second = json.loads(json.dumps(world.set_aside))
    assert (first["des"], first["seed"], first["calendar"], first["actions"]) == (CRASHES, 2, "plain", [])
    assert (second["actions"], second["hero"]["health"], second["reason"]) == ([Action.EAST] * 2, 100, step.refused[2])


def test_a_game_that_hangs_is_set_aside():
    with closing(minihack_world(2, limits=Limits(patience=1))) as world:
        starts = {0: (hall("@>"), 0), 1: (HANGS, 0)}
        assert world.step(np.full(2, IDLE), starts).refused == {1: "the game hung for 1 seconds"}
        world.step(np.full(2, Action.EAST), {})
        assert world.step(np.full(2, Action.DESCEND), {}).ends.tolist() == [End.SOLVED, RUNNING]


def test_losing_the_scratch_folder_changes_no_level(unbroken, temporary):
    with scouting_world(1) as world:
        lose = {tick: lambda: shutil.rmtree(temporary, ignore_errors=True) for tick in range(0, 50, 7)}
        assert play(world, lose) == unbroken
        world.prepare([VALID_DES])
        assert any(world.supervisor.scratch.iterdir())  # marked again
    assert not any(temporary.iterdir())


def test_the_compiler_survives_a_cleaner_that_strikes_while_it_runs(tmp_path):
    rng = np.random.default_rng(0)
    texts = [Dungeon().sample(rng).to_des() for _ in range(40)]
    compiler, done = Compiler(tmp_path / "scratch", processes=2), threading.Event()

    def clean():
        while not done.is_set() and not list(tmp_path.glob("scratch/*/*.lev")):
            time.sleep(0.001)
        shutil.rmtree(tmp_path / "scratch", ignore_errors=True)

    cleaner = threading.Thread(target=clean)
    cleaner.start()
    try:
        compiler.prepare(texts)
    finally:
        done.set()
        cleaner.join()
    assert list(map(compiler.compile, texts)) == list(map(Compiler().compile, texts))


def test_a_floor_that_was_left_survives_the_scratch_folder_and_the_worker():
    with closing(nethack_world(2, 2)) as world:
        view, agent = {key: array[0] for key, array in world.observation.items()}, Scripted(np.random.default_rng(0))
        world.step(np.full(2, IDLE), dict.fromkeys(range(2), (FullGame(), 1)))
        while view["status"][Status.DEPTH] == 1:
            stairs = view["status"][:2].tolist()
            assert not world.step(np.full(2, agent.act(view)), {}).ends.any()
        shutil.rmtree(world.supervisor.scratch)
        os.kill(worker_ids(world)[1], signal.SIGKILL)
        assert not world.step(np.full(2, Action.ASCEND), {}).ends.any()
        assert view["status"][[Status.X, Status.Y, Status.DEPTH]].tolist() == [*stairs, 1]
        assert seen(world, 0) == seen(world, 1)


def test_steps_are_submitted_and_collected_in_turn(table):
    table.start(hall("@>"))
    world = table.world
    with pytest.raises(RuntimeError, match="submit"):
        world.collect()
    os.kill(worker_ids(world)[0], signal.SIGSTOP)
    world.submit(np.array([Action.EAST]), {})  # returns, although nothing can be played
    os.kill(worker_ids(world)[0], signal.SIGCONT)
    with pytest.raises(RuntimeError, match="collect"):
        world.submit(np.array([Action.WEST]), {})
    world.collect()
    assert table.act(Action.DESCEND) == End.SOLVED


def is_running(process):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


DOOMED_PARENT = f"""
import os, signal, sys, numpy as np
from ued.worlds.recipe import WorldRecipe
from ued.workers.nursery import nursery
world = WorldRecipe().open(2, 2)
workers = [worker.pid for worker in world.supervisor.workers]
os.kill(workers[0], signal.SIGSTOP)
world.submit(np.full(2, -1), {{1: ({HANGS!r}, 0)}})
nursery = nursery().process.pid
if os.fork():
    print(world.supervisor.scratch, *workers, nursery, flush=True)
sys.stdin.read()
os._exit(0)
"""


def test_nothing_outlives_a_killed_parent(temporary):
    notes, command = temporary / "ued-notes", [sys.executable, "-c", DOOMED_PARENT]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as parent:
        scratch, *workers = parent.stdout.readline().split()
        shutil.copytree(scratch, notes)
        remove_scratch(make_scratch())
        assert Path(scratch).exists()  # its run is alive
        parent.kill()
        deadline = time.monotonic() + 60
        while any(map(is_running, workers)) and time.monotonic() < deadline:
            time.sleep(0.01)
        assert len(workers) == 3 and not any(map(is_running, workers))  # although a forked child lives on
        parent.stdin.close()
        parent.stdout.read()  # until that child has gone too
    (temporary / "ued-empty").mkdir()
    with closing(minihack_world(1)) as pool:
        assert set(temporary.iterdir()) == {notes, temporary / "ued-empty", pool.supervisor.scratch}


FEW_DESCRIPTORS = """
import resource, numpy as np, ued
from contextlib import closing
from ued.levels.fullgame import FullGame, NetHack
from ued.worlds.recipe import WorldRecipe
resource.setrlimit(resource.RLIMIT_NOFILE, (32, 100))
with closing(WorldRecipe(NetHack()).open(40)) as pool:
    assert not pool.step(np.full(40, -1), {slot: (FullGame(), slot) for slot in range(40)}).refused
for slots, workers in ((100, 1), (50, 50)):
    try:
        WorldRecipe(NetHack()).open(slots, workers)
    except ued.UedError as error:
        print(error)
"""


def test_the_descriptor_limit_is_raised_or_explained():
    errors = subprocess.check_output([sys.executable, "-c", FEW_DESCRIPTORS], text=True).splitlines()
    assert len(errors) == 2 and all("ulimit -n" in error and "student.slots" in error for error in errors)


def test_a_full_disk_is_explained_and_blamed_on_no_level(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    compiler = Compiler()
    with monkeypatch.context() as patch:
        patch.setattr(os, "mkdir", full)
        for attempt in (lambda: compiler.compile(VALID_DES), lambda: minihack_world(1)):
            with pytest.raises(UedError, match=r"is full.*TMPDIR"):
                attempt()
    assert compiler.compile(VALID_DES)
