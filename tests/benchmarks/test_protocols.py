"""A protocol gives today what its shipped baselines were measured under."""

import json

import pytest
import signatures

import ued
from ued.analysis.figures import colour
from ued.benchmarks.protocols import PROTOCOLS, SEEDS
from ued.config.resuming import differs
from ued.runs.records import read_record
from ued.sweeps.benchmark import plan_of
from ued.teachers import TEACHERS

CHANGED = (
    "this changes the benchmark's results. Undo that, or raise its version in benchmarks/protocols.py, and run "
    "experiments/baselines.py and tests/support/signatures.py"
)
each_protocol = pytest.mark.parametrize("protocol", PROTOCOLS.values(), ids=PROTOCOLS)


@each_protocol
def test_baselines_are_whole_and_have_todays_config(protocol):
    assert "dr" in protocol.baseline_files()
    for name, file in protocol.baseline_files().items():
        record = read_record(file)
        config = next(iter(plan_of(protocol, record["teacher"], name).runs.values()))
        assert record["protocol_version"] == protocol.version and not differs(record["config"], config), CHANGED
        assert [run["seed"] for run in record["runs"]] == list(range(SEEDS))
        for run in record["runs"]:
            games = {suite: each["summary"]["episodes"] for suite, each in run["evaluations"].items()}
            assert games == {**protocol.test_suites, **protocol.validation_suites}
            assert run["metrics"][-1]["steps"] >= config["steps"]


@pytest.mark.slow
@each_protocol
def test_its_games_its_student_and_its_teachers_are_as_they_were(protocol, tmp_path):
    stored = json.loads(signatures.file_of(protocol).read_text())
    assert signatures.suites(protocol) == stored["suites"], CHANGED
    assert signatures.curricula(protocol) == stored["curricula"], CHANGED
    row = signatures.first_rounds(protocol, tmp_path / "run")
    for names, tolerance in ((signatures.PLAYED, 1e-4), (signatures.LEARNED, 0.03)):
        expected = {name: stored["first_rounds"][name] for name in names}
        assert {name: row[name] for name in names} == pytest.approx(expected, rel=tolerance), CHANGED


@each_protocol
def test_each_form_of_the_baselines_has_only_its_own_games(protocol):
    for form, suites in ((protocol.name, protocol.test_suites), (f"{protocol.name}-val", protocol.validation_suites)):
        comparison = ued.compare(f"baselines:{form}")
        assert {row.suite for row in comparison.rows} == set(suites) and not comparison.warnings
        assert list(comparison.methods) == list(protocol.baseline_files())


@pytest.mark.parametrize("name", ["skills", "mazes"])
def test_every_teacher_that_stands_alone_has_a_baseline(name):
    measured = {read_record(file)["teacher"]["name"] for file in PROTOCOLS[name].baseline_files().values()}
    assert measured == set(TEACHERS) - {"staged", "mixture"}


@each_protocol
def test_the_baselines_and_one_more_teacher_each_have_a_colour(protocol):
    methods = len(protocol.baseline_files()) + 1
    assert len(set(map(colour, range(methods)))) == methods


def test_naming_both_forms_shows_both():
    rows = ued.compare("baselines:skills/dr", "baselines:skills-val/dr").rows
    assert sorted(row.suite for row in rows) == ["minihack-skills", "minihack-skills-val"]
