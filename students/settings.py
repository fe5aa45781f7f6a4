"""PPO's settings, apart from torch and JAX so that reading a config stays quick."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Le
from numpy.typing import ArrayLike

from ued.core import UedError
from ued.core.ranges import MAX_PROCESSES, Count, NonNegative, Positive, Probability, Repeats

MAX_SLOTS, MAX_CHUNK = 2**16, 2**22  # and of slots times rollout
BONUS_HEAD = "bonus_value"  # the name of a second value head among a student's weights
LOSSES = ("policy_loss", "value_loss", "entropy", "kl")
# Of a good return. Advantages are divided by their deviation or by this, or with no reward in sight the critic's noise
# would become a full-sized gradient.
LEAST_DEVIATION = 0.05
IMPOSSIBLE = -1e9  # the logit of a masked action: not minus infinity, which would make the entropy NaN
MUON_MOMENTUM = 0.9
MUON_STEP = 0.2  # the usual root mean square of Adam's, so that one rate suits both (Liu et al., 2025)
MUON_NARROWEST = 32  # a layer with fewer inputs or outputs is a head, which Adam steps


@dataclass(frozen=True)
class PpoSettings:
    slots: Annotated[int, Ge(1), Le(MAX_SLOTS)] = 64  # episodes played side by side
    rollout: Count = 64  # steps per slot between updates
    sequence: Count = 16  # steps that a gradient passes back through the memory
    minibatch: Count = 1024  # steps per gradient step
    epochs: Repeats = 2
    optimiser: Literal["adam", "muon"] = "adam"
    learning_rate: Positive = 1e-3
    anneal: bool = True  # lower the rate linearly to zero over the run
    gamma: Probability = 0.99
    gae_lambda: Probability = 0.9
    clip: Positive = 0.2
    entropy: NonNegative = 0.01
    log_barrier: NonNegative = 0.0  # times KL(uniform ‖ policy), which unlike entropy revives a dying action
    value_weight: NonNegative = 0.5
    max_gradient_norm: Positive = 0.5
    lag: Annotated[int, Ge(0), Le(1)] = 0  # 1: play the next chunk while the last is learned from
    threads: Annotated[int, Ge(1), Le(MAX_PROCESSES)] = 1  # of an update; another number rounds differently
    groups: Count = 1  # shares of the slots that take turns, so that one plays while another's actions are inferred
    precision: Literal["float32", "bf16"] = "float32"
    compile: bool = False
    capture: bool | None = None  # as CUDA graphs; by default, a built-in network on a GPU
    bonus: Literal["none", "counts", "rnd", "ride", "noveld", "e3b"] = "none"
    bonus_weight: NonNegative = 0.1  # of the bonus, once its returns have a deviation of 1
    bonus_width: Annotated[int, Ge(1), Le(1024)] = 64  # of its embedding
    bonus_alpha: NonNegative = 0.5  # NovelD's share of the last state's novelty
    bonus_ridge: Positive = 0.1  # E3B's λ
    drift_penalty: NonNegative = 0.0  # times KL(initial policy ‖ policy)

    def rate_at(self, progress: float) -> float:
        """`progress` is the share of the budget that is spent."""
        return self.learning_rate * (1 - progress * self.anneal)


def check_finite(arrays: Iterable[ArrayLike]) -> None:
    if not all(np.isfinite(array).all() for array in arrays):
        raise UedError(
            "the loss became NaN or infinite, and the last checkpoint is from before that. "
            "Check the rewards, or lower student.learning_rate."
        )


def checked_losses(losses: list[float], names: Sequence[str] = LOSSES) -> dict[str, float]:
    check_finite([losses])
    return dict(zip(names, losses, strict=True))
