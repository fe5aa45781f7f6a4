"""A policy that builds a level one choice at a time, and is paid once, when the level has been played."""

from dataclasses import dataclass
from typing import Any, Generic

import numpy as np
import torch
from torch import Tensor, nn

from ued.core import LevelSpace
from ued.core.abilities import abilities_of
from ued.core.saved import saved_as
from ued.core.tasks import L

_NOISE, _WIDTH, _EPOCHS, _CLIP = 16, 64, 4, 0.2
_SEED_CHOICES = (16, 16, 16)  # for a space that does not say how its levels are built


@saved_as("design")
@dataclass(frozen=True, eq=False)
class Design(Generic[L]):
    level: L
    noise: np.ndarray  # [noise]
    choices: np.ndarray  # [step]
    log_probabilities: np.ndarray  # [step]


@saved_as("designer-network")
class _Network(nn.Module):
    def __init__(self, options: tuple[int, ...]) -> None:
        super().__init__()
        self.start = nn.Linear(_NOISE, _WIDTH)
        self.steps, self.choices = nn.Embedding(len(options), _WIDTH), nn.Embedding(max(options), _WIDTH)
        self.cell = nn.GRUCell(_WIDTH, _WIDTH)
        self.policies = nn.ModuleList(nn.Linear(_WIDTH, count) for count in options)
        self.value = nn.Linear(_WIDTH, 1)
        for parameter in (*self.policies.parameters(), *self.value.parameters()):
            nn.init.zeros_(parameter)

    def forward(self, step: int, previous: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        memory = self.cell(self.steps.weight[step] + self.choices(previous), memory)
        return self.policies[step](memory).log_softmax(-1), memory


@saved_as("designer", "space", "rng", "entropy", "batch", "options", "network", "optimiser", "paid")
class Designer(Generic[L]):
    """Recurrent PPO over `space.design_choices`, the number of options at each step, ending in its `design`."""

    def __init__(
        self, space: LevelSpace[L], rng: np.random.Generator, learning_rate: float, entropy: float, batch: int
    ) -> None:
        self.space: Any = space
        self.rng, self.entropy, self.batch = rng, entropy, batch
        self.options = tuple(_SEED_CHOICES if (own := abilities_of(space).design_choices) is None else own)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(rng.integers(2**63)))
            self.network = _Network(self.options)
        self.optimiser = torch.optim.Adam(self.network.parameters(), learning_rate)
        self.paid: list[tuple[Design[L], float]] = []

    @torch.no_grad()
    def design(self, n: int) -> list[Design[L]]:
        noise = self.rng.standard_normal((n, _NOISE), np.float32)
        choices, log_probabilities = np.zeros((n, len(self.options)), np.int64), np.zeros((n, len(self.options)))
        memory, previous = self.network.start(torch.from_numpy(noise)), np.zeros(n, np.int64)
        for step in range(len(self.options)):
            log_policy, memory = self.network(step, torch.from_numpy(previous), memory)
            choices[:, step] = previous = (log_policy.numpy() + self.rng.gumbel(size=log_policy.shape)).argmax(-1)
            log_probabilities[:, step] = log_policy.numpy()[np.arange(n), previous]
        return [Design(self._build(choices[i].tolist()), noise[i], choices[i], log_probabilities[i]) for i in range(n)]

    def pay(self, design: Design[L], reward: float) -> None:
        self.paid.append((design, reward))
        if len(self.paid) >= self.batch:
            with torch.enable_grad():
                self._update()
            self.paid = []

    def _build(self, choices: list[int]) -> L:
        abilities = abilities_of(self.space)
        if abilities.design and abilities.design_choices is not None:
            return abilities.design(choices)
        return self.space.sample(np.random.default_rng(choices))

    def _update(self) -> None:
        designs = [design for design, _ in self.paid]
        noise = torch.from_numpy(np.stack([design.noise for design in designs]))
        choices = torch.from_numpy(np.stack([design.choices for design in designs]))
        old = torch.from_numpy(np.stack([design.log_probabilities for design in designs]))
        rewards, advantages = torch.tensor([reward for _, reward in self.paid])[:, None], None
        for _ in range(_EPOCHS):
            log_probabilities, entropies, values = self._score(noise, choices)
            if advantages is None:
                advantages = rewards - values.detach()
                advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-6)
            ratio = (log_probabilities - old.float()).exp()
            gain = torch.minimum(ratio * advantages, ratio.clamp(1 - _CLIP, 1 + _CLIP) * advantages)
            loss = (0.5 * (values - rewards).square() - gain - self.entropy * entropies).mean()
            self.optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(self.network.parameters(), 0.5)
            self.optimiser.step()

    def _score(self, noise: Tensor, choices: Tensor) -> tuple[Tensor, ...]:
        """Log probabilities, entropies and values of the given choices, each [design, step]."""
        memory, previous, steps = self.network.start(noise), torch.zeros_like(choices[:, 0]), []
        for step, chosen in enumerate(choices.T):
            log_policy, memory = self.network(step, previous, memory)
            entropy = -(log_policy.exp() * log_policy).sum(-1)
            steps.append((log_policy.gather(-1, chosen[:, None])[:, 0], entropy, self.network.value(memory)[:, 0]))
            previous = chosen
        return tuple(torch.stack(column, dim=1) for column in zip(*steps, strict=True))
