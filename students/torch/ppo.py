"""Recurrent PPO (Schulman et al., 2017) that learns only from the steps marked for it."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ued.core import InputError
from ued.core.chunks import Chunk
from ued.core.world import Spec
from ued.students.advantages import rollout_advantages
from ued.students.settings import LEAST_DEVIATION, PpoSettings, checked_losses
from ued.students.torch.bonuses import Curiosity
from ued.students.torch.captured_update import CapturedUpdate
from ued.students.torch.devices import threads, upload
from ued.students.torch.direct import DirectGradient, numpy_threads
from ued.students.torch.masked import GaussianNetwork, MaskedNetwork
from ued.students.torch.optimisers import optimiser_for
from ued.students.torch.sequences import Sequences, take
from ued.students.torch.small import stack_of

_MOST_FOR_ACTORS = 1_000_000  # weights


class ReferencePolicy:
    """The frozen policy from which a fine-tuned student is paid not to drift."""

    def __init__(self, network: Any, settings: PpoSettings, device: torch.device) -> None:
        self._masked = MaskedNetwork(copy.deepcopy(network), settings.precision).eval().to(device)
        self.memory = torch.zeros(settings.slots, network.memory_size, device=device)

    @torch.no_grad()
    def follow(self, sequences: Sequences) -> Tensor:
        """Its log probabilities [time, slot, action] in the student's games, with a memory of its own."""
        parts = []
        for begin in range(0, len(sequences.chunk.acted), sequences.length):
            times = slice(begin, begin + sequences.length)
            seen = {key: stored[times] for key, stored in sequences.observations.items()}
            log_policy, _, self.memory = self._masked(seen, self.memory, sequences.first[times])
            parts.append(log_policy)
        return torch.cat(parts)


def divergence(reference: Tensor, log_policy: Tensor) -> Tensor:
    """KL(reference ‖ policy), from the log probabilities of both."""
    return (reference.exp() * (reference - log_policy)).sum(-1)


def masked_for(network: Any, spec: Spec, settings: PpoSettings) -> MaskedNetwork:
    if not spec.continuous:
        masked = MaskedNetwork(network, settings.precision, values_bonus=settings.bonus != "none")
    elif settings.bonus != "none" or settings.drift_penalty or settings.log_barrier:
        raise InputError("student.bonus, drift_penalty and log_barrier need discrete actions")
    else:
        masked = GaussianNetwork(network, spec, settings.precision)
    if settings.compile:
        masked.compile()
    return masked


def _suits_actors(network: Any, settings: PpoSettings, device: torch.device) -> bool:
    """Even beside a card, since a game that waits for a server drops out of the processor's cache."""
    if settings.precision != "float32":
        return False
    if device.type == "cuda":
        return sum(weight.numel() for weight in network.parameters()) <= _MOST_FOR_ACTORS
    return device.type == "cpu" and not settings.capture


class Ppo:
    def __init__(
        self, network: Any, spec: Spec, settings: PpoSettings, rng: np.random.Generator, device: torch.device
    ) -> None:
        self.network, self.settings, self.rng, self.device = network, settings, rng, device
        self._return_scale = spec.return_scale
        self.stack = stack_of(network) if _suits_actors(network, settings, device) else None  # if they run it
        self.reference = ReferencePolicy(network, settings, device) if settings.drift_penalty else None
        self.curiosity = Curiosity(spec, settings, device) if settings.bonus != "none" else None
        self.masked = masked_for(network, spec, settings).to(device)
        self.optimiser = optimiser_for(self.masked, settings)
        keys = [*self.masked.keys(spec.observation), *(self.curiosity.keys if self.curiosity else ())]
        self.keys = list(dict.fromkeys(keys))  # the observations that a chunk must hold
        self._captures = bool(settings.capture) and not self.curiosity
        self._captured: CapturedUpdate | None = None
        self.find_gradient: Callable[..., dict[str, Tensor]] = self.autograd
        if self.stack and device.type == "cpu" and not (self.curiosity or self.reference) and spec.return_scale == 1:
            self.find_gradient = DirectGradient(network, self.stack, settings)

    def update(self, chunk: Chunk, learn: np.ndarray, progress: float) -> dict[str, float]:
        """`learn` [time, slot] marks its steps. `progress` is the share of the budget spent before the chunk."""
        if not (learn.any() or self.curiosity or self.reference):
            return {}
        with threads(self.settings.threads), numpy_threads(self.settings.threads):
            sequences = Sequences(chunk, self.settings.sequence, self.device)
            # These two follow every episode, learned from or not.
            bonuses = self.curiosity.pay(sequences, learn) if self.curiosity else None
            followed = {"reference": self.reference.follow(sequences)} if self.reference else {}
            if not learn.any():
                return {}
            columns = self._targets(chunk, learn, bonuses) | followed
            losses = self.learn(sequences, sequences.holding(learn), columns, self.settings.rate_at(progress))
        named = checked_losses(torch.stack(list(losses.values())).tolist(), list(losses))
        return named if bonuses is None else named | {"bonus": float(bonuses[learn].mean())}

    def learn(
        self, sequences: Sequences, wanted: np.ndarray, columns: dict[str, Tensor], rate: float
    ) -> dict[str, Tensor]:
        """Every gradient step, and the mean losses. The host never waits for the device in here."""
        settings = self.settings
        self.optimiser.set_rate(rate)
        if self._captures:
            size = max(1, min(settings.minibatch, settings.slots * settings.rollout) // settings.sequence)
            self._captured = self._captured or CapturedUpdate(self._padded_step, sequences, columns, size)
            return self._captured.learn(
                sequences, columns, [self.rng.permutation(wanted) for _ in range(settings.epochs)]
            )
        minibatches = min(max(1, round(len(wanted) * settings.sequence / settings.minibatch)), len(wanted))
        steps = []
        for _ in range(settings.epochs):
            for chosen in upload(self.rng.permutation(wanted), self.device).tensor_split(minibatches):
                steps.append(self.find_gradient(sequences, columns, chosen))
                self.optimiser.step()
        return {name: torch.stack([losses[name] for losses in steps]).mean() for name in steps[0]}

    def _padded_step(
        self, sequences: Sequences, columns: Mapping[str, Tensor], chosen: Tensor, real: Tensor
    ) -> dict[str, Tensor]:
        losses = self.autograd(sequences, columns, chosen, real)
        self.optimiser.step()
        return losses

    def _targets(self, chunk: Chunk, learn: np.ndarray, bonuses: np.ndarray | None) -> dict[str, Tensor]:
        """Each value head learns its own reward alone. The policy follows both."""
        settings = self.settings
        heads = [
            rollout_advantages(rewards, chunk.values[..., head], chunk.ends, settings.gamma, settings.gae_lambda)
            for head, rewards in enumerate([chunk.rewards] if bonuses is None else [chunk.rewards, bonuses])
        ]
        advantages = heads[0] if bonuses is None else heads[0] + settings.bonus_weight * heads[1]
        learned = advantages[learn]
        columns = {
            "first": chunk.first,
            "learn": learn,
            "action": chunk.actions,
            "log_probability": chunk.log_probabilities,
            "advantage": (advantages - learned.mean()) / max(learned.std(), LEAST_DEVIATION * self._return_scale),
            "target": np.stack(heads, -1) + chunk.values[:-1],
        }
        return {name: upload(array, self.device) for name, array in columns.items()}

    def autograd(
        self, sequences: Sequences, columns: Mapping[str, Tensor], chosen: Tensor, real: Tensor | None = None
    ) -> dict[str, Tensor]:
        """Leaves the clipped gradient of these sequences, or of the `real` ones, in the network. Returns the losses."""
        settings, rows = self.settings, sequences.rows_of(chosen)
        batch = {name: take(column, rows) for name, column in columns.items()}
        if real is not None:
            batch["learn"] = batch["learn"] & real
        observation = {key: take(stored, rows) for key, stored in sequences.observations.items()}
        log_policy, values, _ = self.masked(observation, sequences.memories[chosen], batch["first"])
        weights = batch["learn"] / batch["learn"].sum()
        log_ratio = self.masked.log_probability(log_policy, batch["action"]) - batch["log_probability"]
        log_ratio = log_ratio.masked_fill(~batch["learn"], 0)
        ratio, advantage = log_ratio.exp(), batch["advantage"]
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - settings.clip, 1 + settings.clip) * advantage)
        errors = (values - batch["target"]).square()
        losses = {
            "policy_loss": -(weights * gain).sum(),
            "value_loss": (weights * errors[..., 0]).sum() / self._return_scale**2,
            "entropy": (weights * self.masked.entropy(log_policy)).sum(),
            "kl": (weights * (ratio - 1 - log_ratio)).sum(),
        }
        loss = (
            losses["policy_loss"] + settings.value_weight * losses["value_loss"] - settings.entropy * losses["entropy"]
        )
        if settings.log_barrier:
            allowed = observation["mask"] if "mask" in observation else torch.ones_like(log_policy)
            mean_log = (log_policy * allowed).sum(-1) / allowed.sum(-1).clamp(min=1)
            loss = loss - settings.log_barrier * (weights * mean_log).sum()
        if self.reference:
            losses["drift"] = (weights * divergence(batch["reference"], log_policy)).sum()
            loss = loss + settings.drift_penalty * losses["drift"]
        if self.curiosity:
            losses["bonus_value_loss"] = (weights * errors[..., 1]).sum()
            loss = loss + settings.value_weight * settings.bonus_weight * losses["bonus_value_loss"]
            following = {key: take(sequences.observations[key], rows + sequences.slots) for key in self.curiosity.keys}
            losses |= self.curiosity.learn(observation, batch["action"], following, weights)
        self.optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.masked.parameters(), settings.max_gradient_norm)
        return {name: value.detach() for name, value in losses.items()}

    def state_dict(self) -> dict[str, Any]:
        state = {
            "network": self.network.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "rng": self.rng.bit_generator.state,
        }
        if self.curiosity and self.masked.bonus_value:
            state |= {"curiosity": self.curiosity.state_dict(), "bonus_value": self.masked.bonus_value.state_dict()}
        return state | ({"reference_memory": self.reference.memory} if self.reference else {})

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        self.optimiser.load_state_dict(state["optimiser"])
        self.rng.bit_generator.state = state["rng"]
        if self.curiosity and self.masked.bonus_value:
            self.curiosity.load_state_dict(state["curiosity"])
            self.masked.bonus_value.load_state_dict(state["bonus_value"])
        if self.reference:
            self.reference.memory = state["reference_memory"].to(self.device)
