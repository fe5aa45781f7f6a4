"""PPO's settings, apart from torch so that reading a config stays quick."""

from dataclasses import dataclass

from ued.core.ranges import Count, NonNegative, Positive, Probability


@dataclass(frozen=True)
class PpoSettings:
    slots: Count = 64  # episodes played side by side
    rollout: Count = 64  # steps per slot between updates
    sequence: Count = 16  # steps that a gradient passes back through the memory
    minibatch: Count = 1024  # steps per gradient step
    epochs: Count = 2
    learning_rate: Positive = 1e-3
    anneal: bool = True  # lower the rate linearly to zero over the run
    gamma: Probability = 0.99
    gae_lambda: Probability = 0.9
    clip: Positive = 0.2
    entropy: NonNegative = 0.01
    value_weight: NonNegative = 0.5
    max_gradient_norm: Positive = 0.5
    threads: Count = 1  # torch threads during an update; another number rounds differently
