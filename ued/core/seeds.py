"""Independent random streams from one seed, and the seed ranges that keep training and testing apart."""

import zlib

import numpy as np

FIRST_TRAINING_SEED = 2**32  # every held-out suite uses seeds below this


def stream(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def training_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(FIRST_TRAINING_SEED, 2**62))
