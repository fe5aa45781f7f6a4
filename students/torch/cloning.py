"""Behavioural cloning of whole games, with a value head that learns their returns for fine-tuning to start from."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ued.students.settings import PpoSettings, checked_losses
from ued.students.torch.devices import threads, upload
from ued.students.torch.masked import MaskedNetwork
from ued.students.torch.optimisers import optimiser_for

Games = Mapping[str, np.ndarray]  # [step, ...], one game after another: observations, "action", "reward" and "first"


def returns_to_go(rewards: np.ndarray, first: np.ndarray, gamma: float) -> np.ndarray:
    returns, later = [], 0.0
    for reward, is_first in zip(rewards[::-1].tolist(), first[::-1].tolist(), strict=True):
        returns.append(later := reward + gamma * later)
        later *= not is_first
    return np.array(returns[::-1], np.float32)


class Cloner:
    def __init__(self, network: Any, settings: PpoSettings, rng: np.random.Generator, device: torch.device) -> None:
        self.network, self.settings, self.rng, self.device = network, settings, rng, device
        self.masked = MaskedNetwork(network, settings.precision).to(device)
        if settings.compile:
            self.masked.compile()
        self.optimiser = optimiser_for(self.masked, settings)

    def learn(self, games: Games, done: int, budget: int) -> tuple[int, dict[str, float]]:
        """One pass over the games, or as much of one as the budget has left. Returns its steps and mean losses."""
        settings, losses, steps = self.settings, [], 0
        columns = {**games, "return": returns_to_go(games["reward"], games["first"], settings.gamma)}
        memory = None
        with threads(settings.threads):
            for rows in self._minibatches(games["first"]):
                self.optimiser.set_rate(settings.rate_at((done + steps) / budget))
                batch = {name: upload(column[rows], self.device) for name, column in columns.items()}
                if memory is None:
                    memory = torch.zeros(rows.shape[1], self.network.memory_size, device=self.device)
                memory, *measured = self._gradient_step(batch, memory)
                losses.append(torch.stack(measured))
                if done + (steps := steps + rows.size) >= budget:
                    break
        return steps, checked_losses(torch.stack(losses).mean(0).tolist(), ("cloning_loss", "value_loss", "agreement"))

    def _minibatches(self, first: np.ndarray) -> Iterator[np.ndarray]:
        """Rows [step, stream]. The shuffled games are dealt into streams, each read in order so that memory carries."""
        games = np.split(np.arange(len(first)), np.flatnonzero(first)[1:])
        rows = np.concatenate([games[index] for index in self.rng.permutation(len(games))])
        sequence = self.settings.sequence
        streams = max(1, min(self.settings.minibatch, len(rows)) // sequence)
        sequences = -(-len(rows) // (streams * sequence))
        # The last stream is filled up from the beginning.
        yield from np.resize(rows, (streams, sequences, sequence)).transpose(1, 2, 0).copy()

    def _gradient_step(self, batch: dict[str, Tensor], memory: Tensor) -> tuple[Tensor, ...]:
        observation, actions = {key: batch[key] for key in self.masked.keys(batch)}, batch["action"].long()[..., None]
        log_policy, values, memory = self.masked(observation, memory, batch["first"])
        # An action that the student cannot take, because it is masked or no key of ours, teaches nothing.
        allowed, actions = actions >= 0, actions.clamp(min=0)
        if "mask" in batch:
            allowed = allowed & batch["mask"].gather(-1, actions)
        weights = allowed / allowed.sum().clamp(min=1)
        cloning_loss = -(weights * log_policy.gather(-1, actions)).sum()
        value_loss = (values[..., 0] - batch["return"]).square().mean()
        self.optimiser.zero_grad()
        (cloning_loss + self.settings.value_weight * value_loss).backward()
        torch.nn.utils.clip_grad_norm_(self.masked.parameters(), self.settings.max_gradient_norm)
        self.optimiser.step()
        agreement = (weights * (log_policy.argmax(-1, keepdim=True) == actions)).sum()
        return memory.detach(), cloning_loss.detach(), value_loss.detach(), agreement

    def state_dict(self) -> dict[str, Any]:
        return {"network": self.network.state_dict(), "optimiser": self.optimiser.state_dict(), "rng": self.rng}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        self.optimiser.load_state_dict(state["optimiser"])
        self.rng = state["rng"]
