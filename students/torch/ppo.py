"""Recurrent PPO (Schulman et al., 2017) that learns only from the steps marked for it."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ued.core.world import Observation, Spec
from ued.students.advantages import rollout_advantages
from ued.students.networks import Decision
from ued.students.settings import PpoSettings, checked_losses
from ued.students.torch.actor import Actor, Brain
from ued.students.torch.anchor import Anchor, divergence
from ued.students.torch.bonuses import Curiosity
from ued.students.torch.devices import adam, threads, upload
from ued.students.torch.rollout import Rollout, take

_ALL = slice(None)


class Ppo:
    """At each time of a rollout call `act` and `record`, for all slots or a `part`. Then `look_back` and `update`."""

    def __init__(
        self, network: Any, spec: Spec, settings: PpoSettings, rng: np.random.Generator, device: torch.device
    ) -> None:
        self.network, self.settings, self.rng, self.device = network, settings, rng, device
        self.anchor = Anchor(network, settings, device) if settings.drift_penalty else None
        self.curiosity = Curiosity(spec, settings, device) if settings.bonus != "none" else None
        self.brain = Brain(network, settings.precision, values_bonus=bool(self.curiosity))
        self.actor = Actor(self.brain, settings.slots, device)
        if settings.compile:
            self.brain.compile()
        self.optimiser = adam(list(self.brain.parameters()), settings.learning_rate)
        keys = [*self.brain.keys(spec.observation), *(self.curiosity.keys if self.curiosity else ())]
        self.rollout = Rollout(spec, dict.fromkeys(keys), settings, 1 + bool(self.curiosity), self.actor.memory)

    def act(self, time: int, observation: Observation, first: np.ndarray, part: slice = _ALL) -> Decision:
        rollout = self.rollout
        if time % self.settings.sequence == 0:
            rollout.memories[time // self.settings.sequence, part] = self.actor.memory[part]
        inputs = self._store(time, observation, first, part)
        decision, rollout.values[time, part] = self.actor.act(inputs, first, self.rng.random(len(first)), part)
        rollout.actions[time, part], rollout.log_probabilities[time, part] = decision[:2]
        return decision

    def record(self, time: int, rewards: np.ndarray, ends: np.ndarray, learn: np.ndarray, part: slice = _ALL) -> None:
        rollout = self.rollout
        rollout.rewards[time, part], rollout.ends[time, part], rollout.learn[time, part] = rewards, ends, learn

    def look_back(self, observation: Observation, first: np.ndarray, part: slice = _ALL) -> None:
        """Value the state that follows the rollout's last step."""
        inputs = self._store(self.settings.rollout, observation, first, part)
        _, self.rollout.values[-1, part], _ = self.actor.look(inputs, first, part)

    def update(self, progress: float) -> dict[str, float]:
        """`progress` is the share of the budget that was spent before the rollout."""
        with threads(self.settings.threads):
            # These two follow every episode, learned from or not.
            bonuses = self.curiosity.pay(self.rollout) if self.curiosity else None
            anchored = {"anchor": self.anchor.follow(self.rollout)} if self.anchor else {}
            if not self.rollout.learn.any():
                return {}
            losses = self.learn(self._targets(bonuses) | anchored, self.settings.rate_at(progress))
        named = checked_losses(torch.stack(list(losses.values())).tolist(), list(losses))
        return named if bonuses is None else named | {"bonus": float(bonuses[self.rollout.learn].mean())}

    def learn(self, columns: dict[str, Tensor], rate: float) -> dict[str, Tensor]:
        """Every gradient step, and the mean losses. The host never waits for the device in here."""
        settings, wanted = self.settings, self.rollout.sequences_to_learn()
        for group in self.optimiser.param_groups:
            group["lr"] = rate
        minibatches = min(max(1, round(len(wanted) * settings.sequence / settings.minibatch)), len(wanted))
        steps = [
            self._gradient_step(columns, sequences)
            for _ in range(settings.epochs)
            for sequences in upload(self.rng.permutation(wanted), self.device).tensor_split(minibatches)
        ]
        return {name: torch.stack([losses[name] for losses in steps]).mean() for name in steps[0]}

    def _store(self, time: int, observation: Observation, first: np.ndarray, part: slice) -> dict[str, Tensor]:
        if self.curiosity:
            self.rollout.identities[time, part] = self.curiosity.identify(observation)
        return self.rollout.store(time, observation, first, part)

    def _targets(self, bonuses: np.ndarray | None) -> dict[str, Tensor]:
        """Each value head learns its own reward alone. The policy follows both."""
        settings, rollout = self.settings, self.rollout
        heads = [
            rollout_advantages(rewards, rollout.values[..., head], rollout.ends, settings.gamma, settings.gae_lambda)
            for head, rewards in enumerate([rollout.rewards] if bonuses is None else [rollout.rewards, bonuses])
        ]
        advantages = heads[0] if bonuses is None else heads[0] + settings.bonus_weight * heads[1]
        learned = advantages[rollout.learn]
        columns = {
            "first": rollout.first,
            "learn": rollout.learn,
            "action": rollout.actions,
            "log_probability": rollout.log_probabilities,
            "advantage": (advantages - learned.mean()) / (learned.std() + 1e-8),
            "target": np.stack(heads, -1) + rollout.values[:-1],
        }
        return {name: upload(array, self.device) for name, array in columns.items()}

    def _gradient_step(self, columns: dict[str, Tensor], sequences: Tensor) -> dict[str, Tensor]:
        settings, rollout, rows = self.settings, self.rollout, self.rollout.rows_of(sequences)
        batch = {name: take(column, rows) for name, column in columns.items()}
        observation = {key: take(stored, rows) for key, stored in rollout.observations.items()}
        log_policy, values, _ = self.brain(observation, rollout.memories.flatten(0, 1)[sequences], batch["first"])
        weights = batch["learn"] / batch["learn"].sum()
        log_ratio = log_policy.gather(-1, batch["action"][..., None]).squeeze(-1) - batch["log_probability"]
        log_ratio = log_ratio.masked_fill(~batch["learn"], 0)
        ratio, advantage = log_ratio.exp(), batch["advantage"]
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - settings.clip, 1 + settings.clip) * advantage)
        errors = (values - batch["target"]).square()
        losses = {
            "policy_loss": -(weights * gain).sum(),
            "value_loss": (weights * errors[..., 0]).sum(),
            "entropy": -(weights * (log_policy.exp() * log_policy).sum(-1)).sum(),
            "kl": (weights * (ratio - 1 - log_ratio)).sum(),
        }
        loss = (
            losses["policy_loss"] + settings.value_weight * losses["value_loss"] - settings.entropy * losses["entropy"]
        )
        if self.anchor:
            losses["drift"] = (weights * divergence(batch["anchor"], log_policy)).sum()
            loss = loss + settings.drift_penalty * losses["drift"]
        if self.curiosity:
            losses["bonus_value_loss"] = (weights * errors[..., 1]).sum()
            loss = loss + settings.value_weight * settings.bonus_weight * losses["bonus_value_loss"]
            following = {key: take(rollout.observations[key], rows + settings.slots) for key in self.curiosity.keys}
            losses |= self.curiosity.learn(observation, batch["action"], following, weights)
        self.optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.brain.parameters(), settings.max_gradient_norm)
        self.optimiser.step()
        return {name: value.detach() for name, value in losses.items()}

    def state_dict(self) -> dict[str, Any]:
        state = {
            "network": self.network.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "memory": self.actor.memory,
            "rng": self.rng.bit_generator.state,
        }
        if self.curiosity and self.brain.bonus_value:
            state |= {"curiosity": self.curiosity.state_dict(), "bonus_value": self.brain.bonus_value.state_dict()}
        return state | ({"anchor_memory": self.anchor.actor.memory} if self.anchor else {})

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        self.optimiser.load_state_dict(state["optimiser"])
        self.actor.memory = state["memory"].to(self.device)
        self.rng.bit_generator.state = state["rng"]
        if self.curiosity and self.brain.bonus_value:
            self.curiosity.load_state_dict(state["curiosity"])
            self.brain.bonus_value.load_state_dict(state["bonus_value"])
        if self.anchor:
            self.anchor.actor.memory = state["anchor_memory"].to(self.device)
