import gc
import os
import subprocess
import sys
import warnings

import numpy as np
import pytest
from hypothesis import settings

from ued.cli import main
from ued.core.world import IDLE
from ued.levels.games import MiniHackWorld
from ued.levels.minihack.des.trial import Trial

# Compiling takes JAX far longer than these small runs do.
os.environ.setdefault("XLA_FLAGS", "--xla_backend_optimization_level=1 --xla_llvm_disable_expensive_passes=true")
gc.set_threshold(50_000)  # each full collection walks all of torch and JAX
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


@pytest.fixture(autouse=True)
def quick_charts(request, monkeypatch):
    """Every run ends in a report. Its curves are drawn only where reports are what is tested."""
    if request.module.__name__ not in ("test_results", "test_docs"):
        monkeypatch.setattr("ued.analysis.charts.curves", lambda *_, **__: "data:,")


@pytest.fixture(scope="session", autouse=True)
def shared_compilations(tmp_path_factory):
    """Tests that compile the same JAX function do so once."""
    os.environ["JAX_COMPILATION_CACHE_DIR"] = folder = str(tmp_path_factory.getbasetemp().parent / "jax")
    if jax := sys.modules.get("jax"):
        jax.config.update("jax_compilation_cache_dir", folder)
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)


@pytest.fixture
def cli(tmp_path, capfd, monkeypatch):
    """Runs `ued` in this process, which saves its imports. With `env` it gets a process of its own."""

    def here(arguments):
        capfd.readouterr()
        with monkeypatch.context() as patch, warnings.catch_warnings(), pytest.raises(SystemExit) as stop:
            patch.chdir(tmp_path)
            patch.setattr(sys, "argv", ["ued", *arguments])
            main()
        return subprocess.CompletedProcess(arguments, stop.value.code or 0, *capfd.readouterr())

    def run(*given, status=0, env=None):
        arguments = list(map(str, given))
        if env:
            command = [sys.executable, "-P", "-m", "ued", *arguments]
            done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=env)
        else:
            done = here(arguments)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
