import importlib
import pkgutil
import re

from helpers import ROOT

PAGE = (ROOT / "docs" / "api.md").read_text()


def test_the_manual_lists_every_exported_name():
    exported = [
        name for module in ("ued", "ued.envs", "ued.testing") for name in importlib.import_module(module).__all__
    ]
    assert [name for name in exported if not re.search(rf"`{name}\b", PAGE)] == []


def test_every_name_that_the_manual_spells_out_exists():
    names = re.findall(r"`(ued(?:\.\w+)+)`", PAGE)
    assert len(names) > 10
    assert all(pkgutil.resolve_name(name) for name in names)
