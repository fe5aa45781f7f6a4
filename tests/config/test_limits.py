"""A size past a stated limit is refused before any memory is taken."""

import pytest

pytestmark = pytest.mark.slow

PAST_A_LIMIT = [
    "train student.slots=100000",
    "train student.slots=5000",
    "train student.rollout=16M",
    "train maze student.slots=4096 student.rollout=4096",
    "train student.network_options.width=1M",
    "train boxworld student.network_options.layers=1000",
    "train student.epochs=1M",
    "train student.bonus=e3b student.bonus_width=100k",
    "train student.threads=1M",
    "train workers=1M",
    "train eval.episodes=2M",
    "train eval.curve_episodes=2M",
    "train teacher.edits=1G",
    "train teacher.name=learning_progress teacher.size=1G",
    "train teacher.name=paired teacher.designer_batch=1G",
    "train teacher.name=sfl teacher.episodes=1G",
    "train levels.width=1M",
    "eval random --episodes 2000000",
    "eval random --workers 1000000",
    "audit . --count 100000000",
]


@pytest.mark.parametrize("command", PAST_A_LIMIT)
def test_a_size_past_its_limit_is_refused(cli, tmp_path, command):
    assert cli(*command.split(), status=2).stderr.count("\n") == 1
    assert not any(tmp_path.iterdir())
