"""Recurrent PPO (Schulman et al., 2017) that learns only from the steps marked for it."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ued.core.world import Observation, Spec
from ued.students.advantages import rollout_advantages
from ued.students.networks import Decision
from ued.students.settings import PpoSettings, checked_losses
from ued.students.torch.actor import Actor, run_network, threads


class Ppo:
    """For each time of a rollout call `act` and then `record`. Then call `update`."""

    def __init__(
        self, network: Any, spec: Spec, settings: PpoSettings, rng: np.random.Generator, device: torch.device
    ) -> None:
        self.network, self.settings, self.rng, self.device = network, settings, rng, device
        self.actor = Actor(network, settings.slots, device)
        self.optimiser = torch.optim.Adam(network.parameters(), settings.learning_rate, eps=1e-5, fused=True)
        shape = (settings.rollout, settings.slots)
        self._observations = {
            key: np.zeros(shape + spec.observation[key][0], spec.observation[key][1])
            for key in self.actor.keys(spec.observation)
        }
        self._first, self._learn = np.zeros((2, *shape), bool)
        self._actions, self._ends = np.zeros((2, *shape), np.int64)
        self._log_probabilities, self._rewards = np.zeros((2, *shape), np.float32)
        self._values = np.zeros((settings.rollout + 1, settings.slots), np.float32)
        self._memories = torch.zeros(settings.rollout // settings.sequence, *self.actor.memory.shape, device=device)

    def act(self, time: int, observation: Observation, first: np.ndarray) -> Decision:
        if time % self.settings.sequence == 0:
            self._memories[time // self.settings.sequence] = self.actor.memory
        for key, stored in self._observations.items():
            stored[time] = observation[key]
        now = {key: stored[time] for key, stored in self._observations.items()}
        decision = self.actor.act(now, first, self.rng.random(len(first)))
        self._first[time], self._actions[time] = first, decision.actions
        self._log_probabilities[time], self._values[time] = decision.log_probabilities, decision.values
        return decision

    def record(self, time: int, rewards: np.ndarray, ends: np.ndarray, learn: np.ndarray) -> None:
        self._rewards[time], self._ends[time], self._learn[time] = rewards, ends, learn

    def update(self, observation: Observation, first: np.ndarray, progress: float) -> dict[str, float]:
        """`observation` follows the rollout's last step, and `progress` is the share of the budget spent before it."""
        if not self._learn.any():
            return {}
        settings = self.settings
        _, self._values[-1], _ = self.actor.look({key: observation[key].copy() for key in self._observations}, first)
        for group in self.optimiser.param_groups:
            group["lr"] = settings.rate_at(progress)
        with threads(settings.threads):
            data, wanted = self._sequences()
            minibatches = max(1, round(len(wanted) * settings.sequence / settings.minibatch))
            losses = [
                self._gradient_step(data, torch.from_numpy(part).to(self.device))
                for _ in range(settings.epochs)
                for part in np.array_split(self.rng.permutation(wanted), min(minibatches, len(wanted)))
            ]
        return checked_losses(torch.stack(losses).mean(0).tolist())

    def _sequences(self) -> tuple[dict[str, Tensor], np.ndarray]:
        """The rollout cut into sequences [step, sequence, ...], and those that hold something to learn from."""
        settings = self.settings
        advantages = rollout_advantages(self._rewards, self._values, self._ends, settings.gamma, settings.gae_lambda)
        learned = advantages[self._learn]
        columns = {
            "first": self._first,
            "learn": self._learn,
            "action": self._actions,
            "log_probability": self._log_probabilities,
            "advantage": (advantages - learned.mean()) / (learned.std() + 1e-8),
            "target": advantages + self._values[:-1],
        } | {f"observation/{key}": stored for key, stored in self._observations.items()}

        def cut(array: np.ndarray) -> np.ndarray:
            parts = array.reshape(-1, settings.sequence, *array.shape[1:]).swapaxes(0, 1)
            return parts.reshape(settings.sequence, -1, *array.shape[2:])

        data = {name: torch.from_numpy(cut(array)).to(self.device) for name, array in columns.items()}
        return data, np.flatnonzero(cut(self._learn).any(0))

    def _gradient_step(self, data: dict[str, Tensor], sequences: Tensor) -> Tensor:
        settings = self.settings
        batch = {name: column.index_select(1, sequences) for name, column in data.items()}
        observation = {key: batch[f"observation/{key}"] for key in self._observations}
        memory = self._memories.flatten(0, 1)[sequences]
        log_policy, values, _ = run_network(self.network, observation, memory, batch["first"])
        weights = batch["learn"] / batch["learn"].sum()
        log_ratio = log_policy.gather(-1, batch["action"][..., None]).squeeze(-1) - batch["log_probability"]
        log_ratio = log_ratio.where(batch["learn"], 0)
        ratio, advantage = log_ratio.exp(), batch["advantage"]
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - settings.clip, 1 + settings.clip) * advantage)
        policy_loss = -(weights * gain).sum()
        value_loss = (weights * (values - batch["target"]).square()).sum()
        entropy = -(weights * (log_policy.exp() * log_policy).sum(-1)).sum()
        self.optimiser.zero_grad()
        (policy_loss + settings.value_weight * value_loss - settings.entropy * entropy).backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), settings.max_gradient_norm)
        self.optimiser.step()
        return torch.stack([policy_loss, value_loss, entropy, (weights * (ratio - 1 - log_ratio)).sum()]).detach()

    def state_dict(self) -> dict[str, Any]:
        return {
            "network": self.network.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "memory": self.actor.memory,
            "rng": self.rng.bit_generator.state,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        self.optimiser.load_state_dict(state["optimiser"])
        self.actor.memory = state["memory"].to(self.device)
        self.rng.bit_generator.state = state["rng"]
