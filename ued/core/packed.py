"""Observations whose keys lie side by side in one block of memory, so that a GPU takes them all in one copy."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np


class PackedObservations(Mapping[str, np.ndarray]):
    """`records` is a contiguous array with a field for each key. It is a part of `memory`, which never moves."""

    def __init__(self, records: np.ndarray, memory: np.ndarray) -> None:
        self.records = records
        self.memory = memory
        self.fields: Mapping[str, Any] = records.dtype.fields or {}  # the type and the offset of each

    @property
    def bytes(self) -> np.ndarray:
        """[..., byte]"""
        return self.records[..., None].view(np.uint8)

    def __getitem__(self, key: str) -> np.ndarray:
        if key not in self.fields:
            raise KeyError(key)
        return self.records[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)
