"""A Box-World level apart from its layout: which key opens what. And the laying out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ued.levels.boxworld.level import COLOURS, GEM, NO_LOCK, Box, BoxLevel, Cell

_SCATTER_ATTEMPTS, _LAYOUT_ATTEMPTS = 8, 20

Pair = tuple[int, int]  # content, lock


def is_withheld(lock: int, content: int) -> bool:
    """Whether this box is one of the 40 in 380 that lie on no training level's solution."""
    return content != GEM and (content - lock) % COLOURS in (3, 11)


def palette_of(colours: int) -> list[int]:
    """So many, spread around the colour wheel. Each palette holds all smaller ones."""
    return sorted(7 * index % COLOURS for index in range(min(colours, COLOURS)))


def capacity(size: int, margin: bool) -> int:
    """The boxes that fit a room, the loose key among them. With `margin`, none touches the wall."""
    span = size - 2 * margin
    return ((span + 1) // 2) * ((span + 1) // 3)


@dataclass
class Puzzle:
    keys: list[int]  # of the solution, in order
    distractors: list[Pair] = field(default_factory=list)
    places: dict[Pair, Cell] = field(default_factory=dict)  # of the boxes that have one already
    start: Cell | None = None
    palette: Sequence[int] = range(COLOURS)  # from which new keys and locks are coloured

    @classmethod
    def of(cls, level: BoxLevel) -> Self:
        places = {(box.content, box.lock): (box.x, box.y) for box in level.solution + level.distractors}
        keys = [box.content for box in level.solution[:-1]]
        return cls(keys, [(box.content, box.lock) for box in level.distractors], places, level.start)

    @property
    def solution(self) -> list[Pair]:
        return list(zip([*self.keys, GEM], [NO_LOCK, *self.keys], strict=True))

    def __len__(self) -> int:
        return len(self.keys) + 1 + len(self.distractors)

    def unused_colours(self) -> list[int]:
        used = {*self.keys, *(colour for pair in self.distractors for colour in pair)}
        return [colour for colour in self.palette if colour not in used]

    def lengthen(self, rng: np.random.Generator, withheld: bool = False) -> bool:
        """A new key goes into the gem's box, and the gem into a new one."""
        last = self.keys[-1:]
        colours = [new for new in self.unused_colours() if all(is_withheld(key, new) == withheld for key in last)]
        if not colours:
            return False
        self.keys.append(colours[rng.integers(len(colours))])
        if last and (GEM, *last) in self.places:
            self.places[self.keys[-1], last[0]] = self.places.pop((GEM, last[0]))
        return True

    def shorten(self) -> None:
        """The last key goes, and with it every distractor that hung on it."""
        gone = {self.keys.pop()}
        self.places[GEM, self.keys[-1]] = self.places[next(iter(gone)), self.keys[-1]]
        for content, lock in self.distractors:
            if lock in gone and content not in self.keys:
                gone.add(content)
        self.distractors = [pair for pair in self.distractors if gone.isdisjoint(pair)]

    def add_forward_branch(self, rng: np.random.Generator, length: int) -> None:
        """Boxes that open with a key of the solution and lead nowhere."""
        lock = self.keys[rng.integers(len(self.keys))]
        for content in rng.permutation(self.unused_colours())[:length].tolist():
            self.distractors.append((content, lock))
            lock = content

    def add_backward_branch(self, rng: np.random.Generator) -> None:
        """A key of the solution behind a lock that nothing opens."""
        for lock in rng.permutation(self.unused_colours())[:1].tolist():
            self.distractors.append((self.keys[rng.integers(len(self.keys))], lock))

    def remove_distractor(self, rng: np.random.Generator) -> None:
        """One that no other hangs on."""
        locks = {lock for _, lock in self.distractors}
        if tips := [pair for pair in self.distractors if pair[0] in self.keys or pair[0] not in locks]:
            self.distractors.remove(tips[rng.integers(len(tips))])

    def lay_out(self, rng: np.random.Generator, size: int, margin: bool) -> BoxLevel | None:
        """A solvable level in which boxes keep the places they have, if the others fit between them."""
        pairs = self.solution + self.distractors
        if len(pairs) > capacity(size, margin):
            return None
        for attempt in range(_LAYOUT_ATTEMPTS):
            kept = {pair: self.places[pair] for pair in pairs if pair in self.places and attempt < 2}
            if attempt < _SCATTER_ATTEMPTS:
                new = _scatter(rng, len(pairs) - len(kept), list(kept.values()), size, margin)
            else:
                new = _pack(rng, size, margin)[: len(pairs)]
            if len(kept) + len(new) < len(pairs):
                continue
            boxes = [Box(*(kept[pair] if pair in kept else new.pop()), *pair) for pair in pairs]
            taken, start = {cell for box in boxes for cell in box.cells}, self.start
            while start is None or start in taken:
                start = divmod(int(rng.integers(size**2)), size)
            level = BoxLevel(size, start, tuple(boxes[: len(self.keys) + 1]), tuple(boxes[len(self.keys) + 1 :]))
            if level.fewest_steps is not None:
                return level
        return None


def _scatter(rng: np.random.Generator, count: int, taken: list[Cell], size: int, margin: bool) -> list[Cell]:
    """Up to `count` random places, each with a clear 3×4 neighbourhood."""
    span, found = size - 2 * margin, list[Cell]()
    for index in rng.permutation(span * (span - 1)).tolist():
        x, y = index // span + margin, index % span + margin
        if len(found) == count:
            break
        if all(abs(x - other_x) > 2 or abs(y - other_y) > 1 for other_x, other_y in taken + found):
            found.append((x, y))
    return [found[index] for index in rng.permutation(len(found))]


def _pack(rng: np.random.Generator, size: int, margin: bool) -> list[Cell]:
    """As many places as fit, in random order, for a room too full to scatter them in."""
    span = size - 2 * margin

    def spread(pitch: int) -> list[int]:
        count, slack = divmod(span + 1, pitch)
        return (margin + pitch * np.arange(count) + np.sort(rng.integers(slack + 1, size=count))).tolist()

    places = [(x, y) for y in spread(2) for x in spread(3)]
    return [places[index] for index in rng.permutation(len(places))]
