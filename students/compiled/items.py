"""The small network's layer over the pack and the pile, for `ued.students.compiled.backward`."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csc_array

from ued.students.compiled.layout import DIRECTION_WIDTH, pool_scale

Arrays = Mapping[str, np.ndarray]


class ItemsPass:
    """Only the places that hold something are computed, and only those that may be chosen have a logit."""

    def __init__(self, weights: Arrays, groups: Sequence[int], observation: Arrays, rows: int) -> None:
        places, kinds = sum(groups), observation["item_kinds"].ravel()
        held = np.flatnonzero(kinds)
        self._kinds, (self._row, self._place) = kinds[held], np.divmod(held, places)
        self.features = observation["items"].reshape(rows * places, -1).take(held, axis=0) * np.float32(1 / 255)
        described = self.features @ weights["items.describe.weight"].T
        described += weights["items.describe.bias"]
        described += weights["items.kinds.weight"].take(self._kinds, axis=0)
        self._items = np.maximum(described, 0, out=described)

        group = np.repeat(np.arange(len(groups)), groups)[self._place]
        scales = np.array([pool_scale(size) for size in groups], np.float32)[group]
        shape = rows * len(groups), len(held)
        self._pooling = csc_array((scales, self._row * len(groups) + group, np.arange(len(held) + 1)), shape)
        self.pools = (self._pooling @ self._items).reshape(rows, -1)
        self._offered = np.flatnonzero(observation["mask"].reshape(rows, -1)[:, -places:][self._row, self._place])
        self._shape = rows, places

    def logits(self, query: np.ndarray) -> np.ndarray:
        self._query, logits, offered = query, np.zeros(self._shape, np.float32), self._offered
        row = self._row[offered]
        logits[row, self._place[offered]] = np.einsum("iu,iu->i", self._items[offered], query[row])
        return logits

    def of_query(self, of_logits: np.ndarray) -> np.ndarray:
        offered, of_query = self._offered, np.zeros_like(self._query)
        self._of_offered = of_logits[self._row[offered], self._place[offered], None]
        np.add.at(of_query, self._row[offered], self._of_offered * self._items[offered])
        return of_query

    def of_described(self, of_pools: np.ndarray, of_kinds: np.ndarray) -> np.ndarray:
        """Also overwrites `of_kinds`, the embedding's gradient."""
        of_items = self._pooling.T @ of_pools.reshape(-1, DIRECTION_WIDTH)
        of_items[self._offered] += self._of_offered * self._query[self._row[self._offered]]
        of_items *= self._items > 0
        ones, count = np.ones(len(of_items), np.float32), len(of_items)
        of_kinds[:] = csc_array((ones, self._kinds, np.arange(count + 1)), (len(of_kinds), count)) @ of_items
        return of_items
