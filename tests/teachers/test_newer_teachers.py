"""The methods that came after PLR, on hand-computed cases and on made-up experience whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import Dial, episode
from scipy.stats import norm

import ued
from ued.teachers.cenie import Cenie, Coverage
from ued.teachers.disagreement import ValueDisagreement, ValueHeads
from ued.teachers.generalised_learnability import GeneralisedLearnability, generalised_learnability
from ued.teachers.learning_progress import LearningProgress
from ued.teachers.scores import maximised_negative_advantage
from ued.teachers.success_rates import SuccessRates
from ued.testing import StandInStudent


def test_maximised_negative_advantage_by_hand():
    # The errors are +0.5, −1 and +0.5. From the first step the shortfalls are 0, 1 and 0.5, and from the second 1 and
    # 0.5. With λ = ½ their weights are ½, ¼, ¼ and ½, ½.
    played = episode([0, 0, 0.5], [0.5, 1, 0], gamma=1, gae_lambda=0.5)
    assert maximised_negative_advantage([played]) == pytest.approx(0.375 + 0.75)
    assert maximised_negative_advantage([replace(played, gamma=0.5)]) == pytest.approx(0.25 * (0.5 + 0.375) + 0.875)


def test_a_level_has_no_negative_advantage_until_it_has_been_solved_once():
    lost, buffer = episode([0], [0.5], ued.End.DIED), ued.LevelBuffer(maximised_negative_advantage)
    scores = []
    for played in (lost, episode([1], [0.5]), lost):
        buffer.offer("level", [played])
        scores.append(buffer.scores[0])
    assert scores == [0, 0, 0.5]


def visit(rng, centre, targets=0.0, steps=50):
    """Steps near a point among the features, each of whose value targets is given."""
    features = (np.eye(8)[centre] * 2 + rng.normal(0, 0.2, (steps, 8))).astype(np.float32)
    return replace(episode(np.zeros(steps) + targets, np.zeros(steps), gamma=0), features=features)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_value_heads_agree_on_a_coin_and_disagree_on_what_they_have_not_met(seed):
    rng = np.random.default_rng(seed)
    heads = ValueHeads(rng, 3)
    for _ in range(300):
        heads.fit(visit(rng, 0, rng.choice([0.0, 2.0], 50)))
    assert heads.spread([visit(rng, 0)]) < 0.05 < heads.spread([visit(rng, centre) for centre in range(1, 8)])


def test_one_component_gives_the_likelihood_of_the_gaussian_that_it_was_fitted_to():
    rng = np.random.default_rng(0)
    coverage = Coverage(rng, 1)
    coverage.fit(seen := visit(rng, 0, steps=20_000))
    expected = -norm.logpdf(seen.features, np.eye(8)[0] * 2, np.sqrt(0.2**2 + 0.01)).sum(1).mean()
    assert coverage.novelty([seen]) == pytest.approx(expected, abs=0.02)
    short = visit(rng, 3, steps=2)
    assert coverage.novelty([seen, short]) == pytest.approx((expected + coverage.novelty([short])) / 2, abs=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_cenie_replays_the_level_that_is_unlike_the_rest(seed):
    rng = np.random.default_rng(seed)
    teacher = Cenie(Dial(), rng, novelty_share=1, capacity=100, min_fill=0, replay_probability=1, staleness=0)
    for level in range(100):
        teacher.observe([ued.Result(ued.Task(level), (visit(rng, 7 if level == 90 else level % 3),))])
    scores = dict(zip(teacher.novel.levels, teacher.novel.scores, strict=True))
    assert scores[90] > 3 * max(abs(scores[level]) for level in range(50, 90))
    assert 90 in [task.level for task in teacher.propose(200)]


def test_generalised_learnability_by_hand():
    found = generalised_learnability(np.array([1.0, 3.0, 1.0, 3.0]), np.array([2.0, 2.0, 1.0, 0.0]))
    np.testing.assert_allclose(found, np.array([2, 2, 1, 0]) * norm.pdf(1))


def taught(teacher, skill, rounds):
    student, rng, tasks = StandInStudent(float, skill), np.random.default_rng(1), []
    for _ in range(rounds):
        tasks += (batch := teacher.propose(20))
        teacher.observe([student.play(task, rng) for task in batch])
    return tasks


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "keys"), [(GeneralisedLearnability, {}), (SuccessRates, {"size": 100})])
def test_they_find_the_students_skill(kind, keys):
    teacher = kind(Dial(), np.random.default_rng(0), **keys)
    taught(teacher, 0.5, 600)
    replays = [task.level for task in taught(teacher, 0.5, 60) if task.tag == "replay"]
    assert np.mean([abs(level - 0.5) < 0.15 for level in replays]) > 0.65  # random levels give 0.3


def test_success_rates_learn_from_every_step_and_weigh_by_a_beta_kernel():
    teacher = SuccessRates(Dial(), np.random.default_rng(0), size=2, window=2, target=0.75, sharpness=4)
    wins = [ued.Result(ued.Task(0, note=0), (episode([0], [0], end),)) for end in (ued.End.DIED, *[ued.End.SOLVED] * 2)]
    teacher.observe(wins)
    weights = np.array([0.75**3 * 0.25, 0.5**4])
    np.testing.assert_allclose(teacher.probabilities(), weights / weights.sum())
    assert all(task.learn for task in teacher.propose(20))


@pytest.mark.parametrize("keys", [{"capacity": 0}, {"temperature": 0}, {"staleness": 2}, {"priority": "top"}], ids=str)
def test_a_users_buffer_refuses_bad_keys(keys):
    with pytest.raises(ued.InputError, match=next(iter(keys))):
        ued.LevelBuffer(**keys)


def test_an_empty_buffer_says_so():
    with pytest.raises(ued.InputError, match="empty"):
        ued.LevelBuffer().draw(np.random.default_rng(0))


def test_success_rates_drops_a_level_that_the_game_refused():
    teacher = SuccessRates(Dial(), np.random.default_rng(0), size=3)
    (refused,) = teacher.propose(1)
    teacher.observe_refusals([refused])
    assert len({task.level for task in teacher.propose(200)} - {refused.level}) == 2
    assert refused.level not in {task.level for task in teacher.propose(200)}


def test_learning_progress_spends_its_draws_on_the_few_levels_that_move():
    teacher = LearningProgress(Dial(), np.random.default_rng(0))
    teacher.fast[:10] = 0.5
    assert teacher.probabilities()[:10].sum() == pytest.approx(0.9 + 0.1 * 10 / 200)
    teacher.fast[:10] = 0
    teacher.baseline[0], teacher.slow[0], teacher.fast[0] = 1, 0.92, 1  # it won its first four, fell, and recovers
    assert teacher.probabilities()[0] > 0.9


@pytest.mark.parametrize("name", ["disagreement", "cenie"])
def test_replays_go_to_the_levels_whose_experience_is_new(name):
    """Levels from 90 on each show something of their own. They are 5 of 95."""
    rng = np.random.default_rng(0)
    keys = {"capacity": 100, "min_fill": 0, "replay_probability": 1, "staleness": 0}
    teacher = Cenie(Dial(), rng, novelty_share=1, **keys) if name == "cenie" else ValueDisagreement(Dial(), rng, **keys)
    for level in [*range(90), *range(90), *range(90, 95)]:
        played = visit(rng, level % 3 if level < 90 else level - 87, targets=1.0)
        teacher.observe([ued.Result(ued.Task(level), (played,))])
    assert np.mean([task.level >= 90 for task in teacher.propose(400)]) > 0.5
