import importlib
import pkgutil
import re
import tomllib

import yaml
from helpers import ROOT

import ued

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


def test_the_package_its_citation_and_its_changelog_name_one_version():
    assert tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"] == ued.__version__
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == ued.__version__
    assert f"## To {ued.__version__}," in (ROOT / "CHANGELOG.md").read_text()
