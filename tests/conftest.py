import subprocess
import sys

import numpy as np
import pytest
from hypothesis import settings

from ued.core.world import IDLE
from ued.levels.games import MiniHackWorld
from ued.levels.minihack.des.trial import Trial

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


class Table:
    """One MiniHack game, played an action at a time."""

    def __init__(self, world):
        self.world = world

    def start(self, level, seed=0):
        return self.world.step(np.array([IDLE]), {0: (level, seed)}).refused

    def act(self, *actions):
        for action in actions:
            self.step = self.world.step(np.array([action]), {})
        return self.step.ends[0]

    def __getitem__(self, key):
        return self.world.observation[key][0]

    @property
    def message(self):
        return bytes(self["message"]).rstrip(b"\0").decode()

    @property
    def position(self):
        return tuple(self["status"][:2])


@pytest.fixture(scope="session")
def table():
    world = MiniHackWorld(1)
    yield Table(world)
    world.close()


@pytest.fixture(scope="session")
def trial():
    with Trial() as trial:
        yield trial


@pytest.fixture
def new_nursery(monkeypatch):
    """Workers then come from a process that is started after the test has changed its surroundings."""
    monkeypatch.setattr("ued.nethack.pool.nursery._current", [])


@pytest.fixture
def cli(tmp_path):
    def run(*arguments, status=0, prefix=(), env=None):
        command = [*prefix, sys.executable, "-P", "-m", "ued", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=env)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
