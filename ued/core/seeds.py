"""Independent random streams from one seed, and the seed ranges that keep training and testing apart."""

import zlib

import numpy as np

MAX_EPISODES = 1_000_000  # the width of a suite's range of seeds
TEST_SEEDS = 1 * MAX_EPISODES
VALIDATION_SEEDS = 2 * MAX_EPISODES
FIRST_TRAINING_SEED = 2**32  # every held-out suite uses seeds below this


def stream(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def seed_named(name: int) -> int:
    """A teacher's own seed only names a training seed, so no teacher can ask for a test game."""
    return training_seed(stream(name, "task"))


def training_seed(rng: np.random.Generator) -> int:
    return training_seeds(rng, 1)[0]


def training_seeds(rng: np.random.Generator, count: int) -> list[int]:
    return list(rng.integers(FIRST_TRAINING_SEED, 2**62, count).tolist())
