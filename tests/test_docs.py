"""The manual's Python and YAML run as written, and its links lead somewhere."""

import re
import runpy

import pytest
from helpers import ROOT, TINY

import ued
from ued.config import load_config
from ued.sweeps.plan import read_plan

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```(python|yaml)\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_snippets_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    train, evaluate = ued.train, ued.evaluate
    monkeypatch.setattr(ued, "train", lambda *config, **keys: train(*config, *TINY, **keys | {"steps": 300}))
    monkeypatch.setattr(ued, "evaluate", lambda *config, **keys: evaluate(*config, **keys | {"episodes": 1}))
    for language, code in BLOCK.findall(page.read_text()):
        named = re.match(r"# (\w+\.\w+)\n", code)
        file = tmp_path / (named[1] if named else "snippet")
        file.write_text(code)
        if file.name == "my_agent.py":
            assert ued.evaluate("my_agent.py:Diver", "lava")["games"]
        elif language == "python":
            assert runpy.run_path(str(file))
        else:
            assert read_plan(file).runs if file.name == "sweep.yaml" else load_config(file).resolved()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
