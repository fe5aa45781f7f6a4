"""The teacher `credit`, its score, and the proving ground `trials`."""

from collections import Counter
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import TINY, episode, minihack_world
from tables import Table

import ued
from ued.analysis.evaluating.audit_tables import audit_tables
from ued.core.choices import as_the_space_would
from ued.levels.minihack.descent import Descent, gates
from ued.levels.minihack.trials import Trials, skill_trial
from ued.nethack.actions import Action
from ued.teachers.credit import Credit
from ued.teachers.repeating_error import RepeatingError
from ued.testing import check_teacher

pytestmark = pytest.mark.slow

KINDS = ("skill", "luck", "hopeless", "windfall", *range(16))


class Pantry:
    """A level is one ingredient for each of two floors."""

    def compose(self, rng, choose):
        return tuple(choose("kind", KINDS, floor=floor) for floor in range(2))


def play(task, rng):
    """One step on each floor, after ten that teach nothing. With a γ of 0, each reward is an advantage."""
    actions, depths = rng.integers(2, size=22), np.repeat([5, 6], 11)
    rewards = np.zeros(22)
    for floor, kind in enumerate(task.level):
        step = 11 * floor + 10
        actions[step] += 2
        rewards[step] = {"skill": actions[step] - 2.5, "luck": rng.choice([-0.5, 0.5])}.get(kind, 0)
        rewards[11 * floor : step + 1] += {"hopeless": -0.1, "windfall": 0.1}.get(kind, 0)
    places = np.stack([0 * depths, 0 * depths, depths], 1)
    return ued.Result(task, (episode(rewards, 0 * rewards, gamma=0, actions=actions, places=places),))


@pytest.mark.parametrize("seed", range(3))
def test_credit_favours_the_skill_and_not_luck_nor_what_no_action_changes(seed):
    teacher, rng = Credit(Pantry(), np.random.default_rng(seed), unchanged=0.5, window=100), np.random.default_rng(9)
    for _ in range(40):
        teacher.observe([play(task, rng) for task in teacher.propose(50)])
    shares = dict(zip(KINDS, teacher.shares("kind", KINDS, np.full(20, 0.05)), strict=True))
    assert shares.pop("skill") > 0.45
    assert 0.025 <= min(shares.values()) <= max(shares.values()) < 0.06  # half of each share is never touched
    assert np.mean([task.level[1] == "skill" for task in teacher.propose(400)]) > 0.4


def test_an_ingredient_answers_only_for_its_own_floor():
    teacher, rng = Credit(Pantry(), np.random.default_rng(0)), np.random.default_rng(0)
    task = ued.Task((0, "skill"), note=((0, ("upper",)), (1, ("lower",)), (2, ("unreached",)), (None, ("whole",))))
    teacher.observe([play(task, rng) for _ in range(50)])
    upper, lower, whole = teacher.errors.per_step(["upper", "lower", "whole"])
    assert upper == 0 < whole < lower and "unreached" not in teacher.errors.ingredients()


def test_the_repeating_error_by_hand():
    errors = RepeatingError(optimism=0)
    for gain in (1.0, 3.0):
        errors.add(["axe"], (np.array([0, 1]), np.array([gain, -gain])))
    # Action 0 has the products 1 × 3 and 3 × 1, in 2 + 1 takings. Action 1 did badly. There were 4 + 200 steps.
    assert errors.per_step(["axe", "never met"]).tolist() == pytest.approx([6 / 3 / 204, 0])


def test_noise_and_length_by_hand():
    errors = RepeatingError()
    errors.add(["calm"], (np.zeros(200, int), np.zeros(200)))
    errors.add(["wild"], (np.zeros(600, int), np.tile([2.0, -2.0], 300)))
    # The usual noise is 2400 / 800. With 200 steps of that, theirs are 1.5 and 3.75.
    assert errors.quietness(["calm", "wild", "never met"]) == pytest.approx([(6 / 4.5) ** 2, (6 / 6.75) ** 2, 1])
    assert errors.lengths(["calm", "wild", "never met"]) == pytest.approx([(200 + 267) / 2, (600 + 267) / 2, 267])


def test_credit_ends_on_the_spaces_own_levels():
    context, rng, own = ued.Context(100), np.random.default_rng(0), np.full(20, 0.05)
    teacher = Credit(Pantry(), rng, context=context)
    for _ in range(10):
        teacher.observe([play(task, rng) for task in teacher.propose(50)])
    extra = []
    for context.steps in (0, 50, 100, 120):
        extra.append(teacher.shares("kind", KINDS, own)[0] - 0.05)
    assert extra[0] > 0.3 and extra[1:] == pytest.approx([0.75 * extra[0], 0, 0])


def test_luck_has_no_repeating_error_on_average():
    errors, rng = RepeatingError(optimism=0), np.random.default_rng(0)
    for level in range(400):
        for _ in range(8):
            actions, luck = rng.integers(20, size=50), rng.normal(size=50)
            errors.add([("luck", level)], (actions, luck))
            errors.add([("skill", level)], (actions, luck + (actions == 0)))
    luck, skill = (errors.per_step([(kind, level) for level in range(400)]).mean() for kind in ("luck", "skill"))
    assert abs(luck) < 0.1 * skill


@pytest.mark.parametrize("space", [Descent(max_floors=3), Trials()], ids=["descent", "trials"])
def test_a_space_composes_as_it_samples_and_credit_keeps_the_contract_there(space):
    rng = np.random.default_rng(3)
    assert space.compose(rng, as_the_space_would(rng)) == space.sample(np.random.default_rng(3))
    check_teacher("credit", space, rounds=6)


def test_descent_takes_the_options_that_it_is_told_to():
    rng, told = np.random.default_rng(0), {"gate": True, "item class": "(", "item": "tin whistle", "character": "mon"}

    def choose(name, options, odds=None, floor=None):
        assert (floor is None) == (name in ("floors", "character", "depth", "experience", "danger")) or "item" in name
        return told[name] if name in told else as_the_space_would(rng)(name, options, odds)

    level = Descent(min_floors=6).compose(rng, choose)
    names = {thing.name for floor in level.floors for thing in floor.things}
    assert level.character == "mon" and "tin whistle" in names
    assert sum(gates.walk_length(floor) is None for floor in level.floors) >= 2


def kind_of(level):
    return next(kind for kind, share in Trials.measure(level).items() if share)


def test_trials_are_mostly_decoys_and_the_rest_are_barred():
    rng, space = np.random.default_rng(0), Trials()
    levels = [space.sample(rng) for _ in range(2500)]
    counts = Counter(map(kind_of, levels))
    assert [counts.pop(kind) for kind in ("walk", "luck", "hopeless")] == pytest.approx([1200, 600, 600], rel=0.12)
    assert len(counts) == 4 and sum(counts.values()) == pytest.approx(100, rel=0.3)
    for level in levels[:200]:
        assert (gates.walk_length(level.floors[0]) is not None) == (kind_of(level) in ("walk", "bridge"))
        assert kind_of(space.mutate(level, rng)) == kind_of(level)
    assert [kind_of(skill_trial(seed)) for seed in range(4)] == ["dig", "freeze", "levitate", "bridge"]


def test_a_trial_of_luck_sends_the_hero_to_the_stairs_about_half_the_time():
    rng, space, beside_stairs = np.random.default_rng(0), Trials(), []
    levels = [level for level in (space.sample(rng) for _ in range(300)) if kind_of(level) == "luck"]
    with closing(minihack_world(1)) as world:
        game = Table(world)
        for seed, level in enumerate(levels):
            (floor,), _ = level.floors, game.start(level, seed)
            trap_x = next(thing.x for thing in floor.things if thing.kind == "trap")
            game.act(Action.EAST if trap_x > floor.start[0] else Action.WEST)
            middle = len(floor.rows[0]) // 2
            beside_stairs.append((game.position[0] > middle) == (floor.stairs[0] > middle))
    assert 0.33 < np.mean(beside_stairs) < 0.67


def test_an_audit_trains_on_each_scores_top_tenth(tmp_path, monkeypatch):
    def short(episodes):
        return -len(episodes[0]) - episodes[0].values[0]

    def note(teacher, results):
        taught.setdefault(teacher, set()).update(result.task.level for result in results)

    taught = {}
    run = ued.train("trials", *TINY, "steps=600", "snapshots=0", "eval.curve_episodes=4", out=tmp_path / "run")
    monkeypatch.setattr("ued.training.audit.SCORE", SimpleNamespace(built_in={}))
    monkeypatch.setattr("ued.training.audit._Syllabus.observe", note)
    found = ued.audit(run.path, [short], count=20, episodes=1, truth_episodes=2, train_steps=1000)
    best, every = map(len, taught.values())
    assert best == 2 and every > 6
    header, *rows = audit_tables(found)["After 1,000 more steps on the top tenth"]
    assert header[1] == "solved on trials-val" and len(rows) == 2


def test_several_plays_at_once_count_as_they_do_one_by_one():
    rng = np.random.default_rng(0)
    plays = [(rng.integers(length, size=length), rng.normal(size=length)) for length in (2, 9, 4, 30)]
    together, apart = RepeatingError(window=3), RepeatingError(window=3)
    for errors in (together, apart):
        errors.add(["axe", "rope"], plays[1])
    together.add(["axe"], *plays)
    for play in plays:
        apart.add(["axe"], play)
    for figure in (RepeatingError.per_step, RepeatingError.quietness, RepeatingError.lengths):
        assert figure(together, ["axe", "rope"]) == pytest.approx(figure(apart, ["axe", "rope"]))
