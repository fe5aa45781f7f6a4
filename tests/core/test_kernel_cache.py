"""Compiled code is kept under a name that covers all that went into it."""

import pytest
from numba.core.caching import CacheImpl

from ued.core import kernels


def digest(module):
    return kernels._digest.__wrapped__(module)


@pytest.mark.parametrize(
    ("module", "edited", "matters"),
    [
        ("ued.levels.minihack.dungeon.tunnels", "ued.levels.minihack.tiles", True),
        ("ued.benchmarks.scripted", "ued.nethack.actions", True),
        ("ued.nethack.play.items.entry", "ued.nethack.objects", True),
        ("ued.nethack.play.items.entry", "ued.analysis.reporting.report", False),
    ],
)
def test_an_edit_changes_the_name_of_the_code_that_imports_it(monkeypatch, module, edited, matters):
    before, source = digest(module), kernels._source
    monkeypatch.setattr(kernels, "_source", lambda name: source(name) + "# edited" * (name == edited))
    assert (digest(module) != before) == matters


def test_another_processor_has_another_name_whatever_numba_is_told(monkeypatch):
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    monkeypatch.setattr(kernels, "_surroundings", kernels._surroundings.__wrapped__)
    before = digest("ued.students.layers.stack")
    monkeypatch.setattr(kernels.binding, "get_host_cpu_features", lambda: kernels.binding.FeatureMap(sse2=True))
    assert digest("ued.students.layers.stack") != before


def test_a_kernel_runs_with_no_folder_to_write_to(monkeypatch):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    assert kernels.kernel()(lambda number: number + 1)(2) == 3
