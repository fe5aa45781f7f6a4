"""The manual's commands, Python and YAML run as written, at a tiny size, and its links lead somewhere."""

import importlib
import re
import runpy
import shlex
import shutil
import subprocess
from dataclasses import replace

import pytest
import torch
from helpers import ROOT, VALID_DES, shrink_benchmarks

import ued
from ued.cli.commands import app
from ued.config import Config, load_config
from ued.config.layers import merge
from ued.sweeps.plan import read_plan

pytestmark = pytest.mark.slow

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```(python|yaml|sh)\n(.*?)```", re.DOTALL)
TUTORIAL = ROOT / "docs" / "tutorial.md"
WITH_CODE = [page for page in PAGES if BLOCK.search(page.read_text()) and page != TUTORIAL]
SMALL = {
    "steps": 100,
    "workers": 1,
    "snapshots": 1,
    "student": {"slots": 4, "rollout": 16, "sequence": 16, "minibatch": 64, "epochs": 1},
    "eval": {"episodes": 1, "curve_points": 0, "suites": ["unseen"], "random": False},
}


@pytest.fixture
def shrunk(tmp_path, monkeypatch):
    """A folder with what the pages take for granted, where every config is checked as written and then made small."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "experiments", "experiments")
    shutil.copytree(ROOT / "examples", "examples")
    for folder in (tmp_path / "my_levels", tmp_path / "my_test_levels"):
        folder.mkdir()
        (folder / "a.des").write_text(VALID_DES)
    parse, evaluate, audit, benchmark = Config.parse, ued.evaluate, ued.audit, ued.benchmark

    def parse_small(data):
        small = merge(data, SMALL | ({} if torch.cuda.is_available() else {"device": "cpu"}))
        if small["student"].get("network") == "wide":
            small["student"] |= {"network_options": {"width": 16, "memory_size": 8}, "precision": "float32"}
        if "capacity" in parse(data).make_teacher.settings:
            small["teacher"]["capacity"] = 4
        if small["levels"]["name"] == "lava":
            small["levels"] = small["levels"] | {"max_steps": 5}  # so that episodes end, and there are curves to plot
        return parse(small)

    def last_run(source):
        plan = read_plan(source)
        return replace(plan, runs=dict([plan.runs.popitem()]))

    def small_benchmark(*given, **keys):
        with monkeypatch.context() as patch:
            patch.setattr(Config, "parse", parse)  # a benchmark's suites must stay its own
            return benchmark(*given, **keys)

    shrink_benchmarks(monkeypatch)
    monkeypatch.setattr(ued, "benchmark", small_benchmark)
    monkeypatch.setattr(Config, "parse", parse_small)
    monkeypatch.setattr(importlib.import_module("ued.sweeps.sweep"), "read_plan", last_run)
    monkeypatch.setattr(
        ued, "evaluate", lambda *given, **keys: evaluate(*given, **keys | {"episodes": 1, "workers": 1})
    )
    monkeypatch.setattr(ued, "audit", lambda *given, **keys: audit(*given, **keys | {"count": 2}))
    return tmp_path


def run_command(line):
    program, *arguments = shlex.split(line, comments=True)
    if program == "make":  # CI is itself running these, so only their recipes are checked
        assert subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, capture_output=True).returncode == 0, line
    else:
        assert program == "ued" and not app(arguments, standalone_mode=False), line


def run_page(page, shrunk):
    for language, code in BLOCK.findall(page.read_text()):
        named = re.match(r"# (\w+\.\w+)\n", code)
        file = shrunk / (named[1] if named else "snippet")
        file.write_text(code)
        if language == "sh":
            for line in code.splitlines():
                run_command(line)
        elif language == "python":
            assert runpy.run_path(str(file))
        else:
            assert read_plan(file).runs if file.name == "sweep.yaml" else load_config(file).resolved()


@pytest.mark.parametrize("page", WITH_CODE, ids=lambda page: page.name)
def test_commands_and_snippets_run(page, shrunk):
    run_page(page, shrunk)


def test_the_tutorial_goes_from_a_score_to_a_figure_and_a_table(shrunk):
    run_page(TUTORIAL, shrunk)
    assert (shrunk / "curves.pdf").read_bytes().startswith(b"%PDF")
    assert " & Jolt (ours) " in (shrunk / "table.tex").read_text()
    assert [text.get_text() for text in ued.plot("runs/jolt").legends[0].get_texts()] == ["Jolt (ours)"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace("`", "").replace(" ", "-") for heading in headings]
