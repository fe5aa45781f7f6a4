"""How much a level is worth replaying. Each score weighs the level's finished episodes equally."""

from collections.abc import Sequence

import numpy as np

from ued.core import End, Episode, InputError, Score
from ued.core.episodes import discounted_sums
from ued.teachers.features import actions_of
from ued.teachers.repeating_error import RepeatingError

_NEGLIGIBLE = 1e-4


def scored(score: Score, episodes: Sequence[Episode], **best: float) -> float:
    """What a user's score gives, which must be one number."""
    value: object = score(episodes, **best)
    try:
        return float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise InputError(f"a score must return one number, and teacher.score returned {type(value).__name__}") from None


def l1_value_loss(episodes: Sequence[Episode]) -> float:
    """Mean of |A_t|: how wrong the student's value was, either way."""
    return float(np.mean([np.abs(episode.advantages).mean() for episode in episodes]))


def positive_value_loss(episodes: Sequence[Episode]) -> float:
    """Mean of max(A_t, 0): how much better the level went than the student expected."""
    return float(np.mean([np.maximum(episode.advantages, 0).mean() for episode in episodes]))


def max_monte_carlo(episodes: Sequence[Episode], best_return: float = -np.inf) -> float:
    """Mean of R* − V_t: how far the student's value is below the best return ever seen on the level."""
    best = max(best_return, *(episode.total_reward for episode in episodes))
    return float(np.mean([best - episode.values.mean() for episode in episodes]))


def discounted_return(episode: Episode) -> float:
    """From its first state. A time-out is bootstrapped, as the student's value is."""
    last = episode.final_value * (episode.end == End.TIMED_OUT)
    return float(np.append(episode.rewards, last) @ episode.gamma ** np.arange(len(episode) + 1))


def dense_max_monte_carlo(episodes: Sequence[Episode], best_discounted_return: float = -np.inf) -> float:
    """G* − V_0, with G* the best discounted return ever seen on the level: MaxMC where rewards come along the way."""
    best = max(best_discounted_return, *map(discounted_return, episodes))
    return float(np.mean([best - episode.values[0] for episode in episodes]))


def _shortfall(episode: Episode) -> float:
    errors, gamma, decay = episode.td_errors, episode.gamma, episode.gae_lambda
    below_best, total = np.zeros(len(errors)), 0.0  # for each start, after as many steps as have been looked ahead
    for ahead in range(len(errors)):
        below_best = np.minimum(below_best[: len(errors) - ahead] + gamma**ahead * errors[ahead:], 0)
        # As in GAE, the start that has reached the episode's end takes all the weight that is left.
        total -= decay**ahead * ((1 - decay) * below_best[:-1].sum() + below_best[-1])
        if decay**ahead < _NEGLIGIBLE:
            break
    return float(total)


def maximised_negative_advantage(episodes: Sequence[Episode], ever_solved: float = 0.0) -> float:
    """Sum over t of how far the return from t fell below the best that it had promised on the way, weighed by λ.

    A level that has never been solved scores zero.
    """
    is_solvable = ever_solved > 0 or any(episode.solved for episode in episodes)
    return float(np.mean([_shortfall(episode) for episode in episodes])) if is_solvable else 0.0


def setback(episodes: Sequence[Episode]) -> float:
    """Sum of max(V_t − G_t, 0), with G the discounted return: how much worse than expected it went, and how long.

    A death scores zero, since it is mostly luck in combat. What is left is being lost or stuck.
    """

    def of(episode: Episode) -> float:
        errors = discounted_sums(episode.td_errors, episode.gamma)
        return float(np.maximum(-errors, 0).sum()) * (episode.end != End.DIED)

    return float(np.mean([of(episode) for episode in episodes]))


def one_step_td_error(episodes: Sequence[Episode]) -> float:
    """Mean of |δ_t|, the last step included."""
    return float(np.mean([np.abs(episode.td_errors).mean() for episode in episodes]))


def policy_entropy(episodes: Sequence[Episode]) -> float:
    """Mean of H(π_t) / log(number of actions): how undecided the student was."""
    return float(np.mean([episode.entropies.mean() for episode in episodes]))


def learnability(episodes: Sequence[Episode]) -> float:
    """p(1 − p) for the solve rate p: highest when the level is solved half the time."""
    solve_rate = sum(episode.solved for episode in episodes) / len(episodes)
    return solve_rate * (1 - solve_rate)


# One episode always scores zero, so replay teachers play each level this often unless told otherwise.
learnability.episodes = 4  # type: ignore[attr-defined]


def repeating_error(episodes: Sequence[Episode]) -> float:
    """The error by which the teacher `credit` judges an ingredient, for one level."""
    errors = RepeatingError()
    errors.add(["level"], *((actions_of(episode), episode.advantages) for episode in episodes))
    return float(errors.per_step(["level"])[0])


repeating_error.episodes = 4  # type: ignore[attr-defined]
