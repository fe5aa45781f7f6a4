"""PPO's loss and its gradient, by hand. `ued.students.torch.ppo` has it in plain form."""

from collections.abc import Mapping

import numpy as np

from ued.students.settings import IMPOSSIBLE, PpoSettings


def ppo_loss(
    logits: np.ndarray,
    values: np.ndarray,
    mask: np.ndarray | None,
    batch: Mapping[str, np.ndarray],
    settings: PpoSettings,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each of `LOSSES`, and the gradients of their weighted sum for `logits` [row, action] and for `values` [row]."""
    logits = logits if mask is None else np.where(mask, logits, np.float32(IMPOSSIBLE))
    log_policy = logits - logits.max(1, keepdims=True)
    log_policy -= np.log(np.exp(log_policy).sum(1, keepdims=True))
    policy = np.exp(log_policy)
    entropies = -np.einsum("ra,ra->r", policy, log_policy)

    taken, advantages = (np.arange(len(logits)), batch["action"]), batch["advantage"]
    log_ratio = np.where(batch["learn"], log_policy[taken] - batch["log_probability"], 0)
    ratio = np.exp(log_ratio)
    gain, clipped_gain = ratio * advantages, ratio.clip(1 - settings.clip, 1 + settings.clip) * advantages
    errors = values - batch["target"]
    shares = batch["learn"] / np.float32(batch["learn"].sum())
    losses = np.stack([-np.minimum(gain, clipped_gain), errors**2, entropies, ratio - 1 - log_ratio]) @ shares

    of_taken = -shares * gain * (gain <= clipped_gain)
    of_logits = policy * (settings.entropy * shares[:, None] * (log_policy + entropies[:, None]) - of_taken[:, None])
    of_logits[taken] += of_taken
    if settings.log_barrier:
        allowed = np.ones_like(policy) if mask is None else mask.astype(np.float32)
        uniform = allowed / np.maximum(allowed.sum(1, keepdims=True), 1)
        of_logits += settings.log_barrier * shares[:, None] * (policy - uniform)
    return losses, of_logits, 2 * settings.value_weight * shares * errors
