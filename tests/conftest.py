import functools
import gc
import os
import subprocess
import sys
import warnings

import nurseries
import pytest
from helpers import minihack_world
from hypothesis import settings
from tables import Table

from ued.cli import main
from ued.levels.minihack.des.trial import Trial
from ued.runs import provenance
from ued.workers import nursery

# Compiling takes JAX far longer than these small runs do.
QUICK_XLA = (
    "--xla_backend_optimization_level=1",  # 0 gives NaN in Box-World
    "--xla_llvm_disable_expensive_passes=true",
    "--xla_cpu_use_fusion_emitters=false",
)
os.environ.setdefault("XLA_FLAGS", " ".join(QUICK_XLA))
gc.set_threshold(50_000)  # each full collection walks all of torch and JAX
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

# Longest first, so that the test processes end together.
LONG_FILES = (
    "sweeps",
    "survival",
    "every_key",
    "frontier",
    "jax_student",
    "skirmish",
    "stochastic_worlds",
    "training",
    "benchmarks",
    "stored_runs",
    "docs",
    "teachers",
)
LONG_FILES += ("gpu_path", "actors", "descent", "minihack_tasks", "install", "gymnasium", "results", "examples")


def pytest_configure(config):
    """Each JAX program is compiled once, for all tests, the processes that they start, and later runs of the tests."""
    if cache := getattr(config, "cache", None):
        os.environ["JAX_COMPILATION_CACHE_DIR"] = str(cache.mkdir("jax"))
        os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"


def pytest_collection_modifyitems(items):
    places = {f"test_{name}": place for place, name in enumerate(LONG_FILES)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))


@pytest.fixture(scope="session")
def table():
    world = minihack_world(1)
    yield Table(world)
    world.close()


@pytest.fixture(scope="session")
def trial():
    with Trial() as trial:
        yield trial


@pytest.fixture(scope="session", autouse=True)
def quick_workers():
    """The plain nursery serves `new_nursery`, and every `ued` that has a process of its own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nursery, "_COMMAND", nurseries.WITH_ACTORS)
        yield


@pytest.fixture(scope="session")
def kept_torch_nursery():
    return []


@pytest.fixture
def quick_servers(monkeypatch, kept_torch_nursery):
    """Servers then come from a process that has imported torch already."""
    monkeypatch.setattr(nursery, "_COMMAND", nurseries.WITH_TORCH)
    monkeypatch.setattr(nursery, "_current", kept_torch_nursery)


@pytest.fixture
def new_nursery(monkeypatch):
    """Workers then come from a process that is started after the test has changed its surroundings."""
    monkeypatch.setattr(nursery, "_COMMAND", nurseries.PLAIN)
    monkeypatch.setattr(nursery, "_current", [])


@pytest.fixture(scope="session", autouse=True)
def quick_run_folders():
    """No test cuts the power or makes a commit, so runs in this process wait for no disk and ask git once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", os.fstat)  # which still refuses a closed file
        patch.setattr(provenance, "_commit", functools.cache(provenance._commit))
        yield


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
