import json
import random
from collections import Counter, defaultdict, deque, namedtuple

import numpy as np
import pytest
import torch
from helpers import TINY, Dial

import ued
from ued.config import load_config
from ued.io.state import load_state, save_state
from ued.testing import check_teacher

pytestmark = pytest.mark.slow

PLUGINS = """
from dataclasses import dataclass
import torch, ued
from ued.levels.minihack.grids import Lava

@dataclass
class Note:
    visits: int = 0

class Counting:
    def __init__(self, space, rng, depth: int = 1):
        self.space, self.rng, self.depth, self.notes = space, rng, depth, {}
    def propose(self, n):
        known = [level for level, note in self.notes.items() if note.visits < self.depth][:n]
        return [ued.Task(level) for level in known or [self.space.sample(self.rng)]]
    def observe(self, results):
        for result in results:
            self.notes.setdefault(result.task.level, Note()).visits += 1

def longest(episodes, power: float = 1.0):
    return max(map(len, episodes)) ** power

class Halls:
    def __init__(self, longest: int = 3):
        self.longest = longest
    def sample(self, rng):
        n = rng.integers(2, self.longest + 1)
        return f'MAZE: "x", " "\\nMAP\\n{"." * n}\\nENDMAP\\nBRANCH: (0,0,0,0), (1,0,1,0)\\nSTAIR: ({n - 1},0), down'.replace('" "', "' '").replace("MAP", "GEOMETRY: center, center\\nMAP", 1)
    def mutate(self, level, rng):
        return self.sample(rng)

class Linear(torch.nn.Module):
    keys, memory_size = ["vitals"], 0
    def __init__(self, spec, gain: float = 1.0):
        super().__init__()
        self.gain, self.layer = gain, torch.nn.Linear(32, spec.actions + 1)
    def forward(self, observation, memory, first):
        out = self.layer(observation["vitals"] / 255 * self.gain)
        return out[..., 1:], out[..., 0], memory
"""  # noqa: E501


@pytest.fixture
def plugins(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(PLUGINS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def test_a_score_a_space_and_a_network_come_from_a_file_with_their_own_keys(plugins):
    run = ued.train(
        "lava",
        *TINY,
        *("teacher.score=mine.py:longest", "teacher.score_options.power=2", "teacher.capacity=10"),
        *("levels.name=mine.py:Halls", "levels.longest=4"),
        *("student.network=mine.py:Linear", "student.network_options.gain=0.5"),
        out="run",
    )
    assert run.metrics[-1]["learned_steps"] > 0 and run.metrics[-1]["refused"] == 0
    assert (run.config["levels"]["longest"], run.config["student"]["network_options"]) == (4, {"gain": 0.5})
    config = load_config(run.config_file)
    assert config.make_teacher(Dial(), np.random.default_rng(0)).buffer.score(["abc"]) == 9
    # Evaluation runs no code that only the run folder names.
    with pytest.raises(ued.InputError, match="--network"):
        ued.evaluate(run, "lava")
    with pytest.raises(ued.InputError, match="--levels"):
        ued.evaluate(run, "unseen", network="mine.py:Linear")
    assert (
        ued.evaluate(run, "unseen", episodes=5, network="mine.py:Linear", levels=run.config_file)["summary"]["solved"]
        > 0
    )


def test_a_custom_teacher_is_checkpointed_with_no_work(plugins):
    config = ("lava", *TINY, "teacher.name=mine.py:Counting", "teacher.depth=3", "student.anneal=false")
    whole = ued.train(*config, out="whole")
    resumed = ued.resume(ued.train(*config, "steps=700", out="half"), "steps=1500")
    assert resumed.student_file.read_bytes() == whole.student_file.read_bytes()


def test_modules_entry_points_classes_and_objects(plugins, tmp_path):
    info = tmp_path / "mine-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[ued.teachers]\ncounting = mine:Counting\n")
    from mine import Counting

    for name in ("mine:Counting", "counting", Counting):
        assert load_config("lava", teacher={"name": name, "depth": "3"}).make_teacher(Dial(), None).depth == 3
    space = load_config("lava").make_space()
    teacher = Counting(space, np.random.default_rng(0))
    run = ued.train("lava", *TINY, teacher=teacher, levels=space, out="run")
    assert len(teacher.notes) > 10
    assert run.config["teacher"] == {"name": "<object of Counting>"}
    with pytest.raises(ued.InputError, match="pass it again"):
        ued.resume(run)


def test_list_shows_built_ins_and_entry_points(cli, tmp_path):
    import os

    info = tmp_path / "mine-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[ued.scores]\nsurprise = broken:surprise\n")
    listed = cli("list", env=os.environ | {"PYTHONPATH": str(tmp_path)}).stdout
    assert all(
        name in listed for name in ("robust_plr", "maxmc", "minihack-maze", "small", "nethack", "broken:surprise")
    )


HEAD = "import random, ued\nclass T:\n  def __init__(self, space, rng): self.space, self.rng = space, rng\n"
PROPOSE = "  def propose(self, n): return [ued.Task(self.space.sample(self.rng))]\n"
OBSERVE = "  def observe(self, results): pass\n"
CLOSURE = """  def __init__(self, space, rng):
    drawn = []
    self.draw = lambda: drawn.append(0) or len(drawn)
  def propose(self, n): return [ued.Task(self.draw())]
"""


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("class T(:", r"cannot be imported: SyntaxError.*line 1"),
        ("import nowhere", r"No module named 'nowhere'.*broken\.py, line 1"),
        ("class Tt: pass", "has no 'T'. Did you mean 'Tt'"),
        ("class T:\n" + PROPOSE + OBSERVE, r"needs __init__\(self, space, rng\)"),
        ("class T:\n  def __init__(self, space): pass", r"must take \(space, rng\)"),
        ("class T:\n  def __init__(self, space, rng, depth): pass", "teacher.depth has no default"),
        (HEAD + PROPOSE, "has no 'observe'"),
        (HEAD + OBSERVE + "  def propose(self, n): pass", "must return a list of ued.Task, and returned NoneType"),
        (HEAD + OBSERVE + "  def propose(self, n): return []", "returned no task"),
        (HEAD + OBSERVE + "  def propose(self, n): return [self.space.sample(self.rng)]", "Wrap each level"),
        (HEAD + OBSERVE + "  def propose(self, n): return [ued.Task(1, episodes=0)]", "episodes=0"),
        (HEAD + OBSERVE + "  def propose(self): return []", "T.propose failed: TypeError"),
        (HEAD + PROPOSE + "  def observe(self, results): 1 / 0", r"T.observe failed: ZeroDivisionError.*line 5"),
        (HEAD + OBSERVE + "  def propose(self, n): return [ued.Task(random.random())]", "not deterministic"),
        (HEAD + OBSERVE + CLOSURE, "not resumable"),
        (
            HEAD + PROPOSE + "  def observe(self, r): self.todo = iter(r)",
            r"\.todo is a list_iterator, which cannot be saved",
        ),
    ],
)
def test_a_broken_teacher_is_told_its_mistake(tmp_path, source, message):
    (tmp_path / "broken.py").write_text(source)
    with pytest.raises(ued.InputError, match=message):
        check_teacher(f"{tmp_path}/broken.py:T")


Point = namedtuple("Point", "x y")


class Hoard:
    def __init__(self):
        self.rng, self.python_rng, self.layer = np.random.default_rng(0), random.Random(0), torch.nn.Linear(1, 1)
        self.same_rng, self.myself, self.double = self.rng, self, lambda x: 2 * x
        self.lists = defaultdict(lambda: [1])


def test_snapshots_keep_types_sharing_and_random_state():
    old = Hoard()
    old.rng.random(), old.python_rng.random(), old.lists[Point(1, 2)].append(np.float32(3))
    old.values = [deque([1], maxlen=2), Counter("aab"), {(1, 2): -np.inf}, {3}, ued.End.DIED, b"x", range(3), 2**80]
    old.array = old.alias = np.arange(6).reshape(2, 3).T
    tree, arrays = save_state(old)
    new = load_state(json.loads(json.dumps(tree)), arrays, Hoard())
    assert new.values == old.values and list(map(type, new.values)) == list(map(type, old.values))
    assert new.values[0].maxlen == 2 and new.lists == old.lists and new.lists["new"] == [1] and new.double(2) == 4
    assert np.array_equal(new.array, old.array) and torch.equal(new.layer.weight, old.layer.weight)
    assert new.alias is new.array and new.myself is new and new.same_rng is new.rng
    assert (new.rng.random(), new.python_rng.random()) == (old.rng.random(), old.python_rng.random())


@pytest.mark.parametrize("name", ["subprocess:Popen", "os:system", "not_imported:Thing"])
def test_a_snapshot_cannot_build_arbitrary_objects(name):
    with pytest.raises(ued.InputError, match="cannot be restored"):
        load_state({"id": 0, "class": name, "attributes": {}}, [], None)
