"""Sampling, editing and designing Box-World levels. Every one is solvable."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Le

from ued.core import InputError
from ued.core.ranges import Count, Whole
from ued.core.rules import Rules
from ued.core.seeds import MAX_EPISODES, stream
from ued.levels.boxworld.level import COLOURS, GEM_REWARD, LOCK_REWARD, BoxLevel
from ued.levels.boxworld.puzzle import Puzzle, capacity, palette_of
from ued.levels.domains import Domain, HeldOut

LONGEST = 12  # solution; more keys would leave too few colours for the distractors
_LAYOUTS, _ATTEMPTS = 256, 200
_PALETTES = (3, 4, 6, 9, 13, COLOURS)  # the colours on each rung
_LEAST_SIDE = 5  # of the square that holds a puzzle on the first rung


class BoxWorld(Domain):
    """Keys, locked boxes and a gem, seen whole, compiled in JAX."""

    domain = "boxworld"
    level_type = BoxLevel
    rungs = len(_PALETTES)
    suites: ClassVar = {f"boxworld-{boxes}": "" for boxes in range(1, LONGEST + 1)} | {
        **{f"boxworld-{n}": f"Solutions of {n} boxes. Any number from 1 to {LONGEST} is a suite." for n in (6, 8, 10)},
        "boxworld-pairs": "Solutions made of key-lock pairs that lie on no training level's solution.",
    }

    def __init__(
        self,
        size: Annotated[int, Ge(4), Le(30)] = 12,
        min_length: Count = 1,
        max_length: Annotated[int, Ge(1), Le(LONGEST)] = 4,
        forward: Whole = 4,
        backward: Whole = 0,
        branch_length: Count = 1,
        margin: bool = True,
    ) -> None:
        """`forward` and `backward` are the most distractor branches; a level gets fewer if its room is full."""
        if min_length > max_length:
            raise InputError(f"levels.min_length={min_length} is above levels.max_length={max_length}")
        if max_length >= (room := capacity(size, margin)):
            raise InputError(
                f"a room of levels.size={size} holds a solution of at most {max(room - 1, 0)} boxes, and "
                f"levels.max_length is {max_length}" + ". With levels.margin=false, boxes may touch the wall." * margin
            )
        self.size, self.min_length, self.max_length, self.margin = size, min_length, max_length, margin
        self.forward, self.backward, self.branch_length = min(forward, room), min(backward, room), branch_length
        # A designer picks the length, the numbers of branches, and one of many layouts.
        self.design_choices = (max_length - min_length + 1, self.forward + 1, self.backward + 1, _LAYOUTS, _LAYOUTS)
        self._shapes = {
            (f"{length} box{'es' * (length > 1)}", f"{branches} distractor{'s' * (branches != 1)}"): (length, branches)
            for length in range(min_length, max_length + 1)
            for branches in range(min(self.forward + 1, room - length))
        }

    @property
    def recipes(self) -> list[tuple[str, str]]:
        return list(self._shapes)

    def build(self, recipe: tuple[str, str], rung: int, rng: np.random.Generator) -> BoxLevel:
        """Lower rungs have fewer colours, among which a key's match can be learned by heart before it is a rule.

        They also keep to a part of a large room, where a random walk still finds the gem.
        """
        length, forward = self._shapes[recipe]
        backward = int(rng.integers(self.backward + 1))
        needed = length + forward * self.branch_length + backward
        side = self._side_for(rung, boxes=needed + 1)
        level = self.generate(rng, length, forward, backward, colours=max(_PALETTES[rung], needed), side=side)
        dx, dy = rng.integers(self.size - side + 1, size=2).tolist()
        return level.moved(self.size, dx, dy)

    def sample(self, rng: np.random.Generator) -> BoxLevel:
        extra, forward, backward = rng.integers(self.design_choices[:3]).tolist()
        return self.generate(rng, self.min_length + extra, forward, backward)

    def simplest(self, rng: np.random.Generator) -> BoxLevel:
        """The shortest solution, and no distractor."""
        return self.generate(rng, self.min_length, 0, 0)

    def design(self, choices: Sequence[int]) -> BoxLevel:
        return self.generate(np.random.default_rng(list(choices)), self.min_length + choices[0], choices[1], choices[2])

    def generate(
        self,
        rng: np.random.Generator,
        length: int,
        forward: int,
        backward: int,
        withheld: bool = False,
        colours: int = COLOURS,
        side: int | None = None,
    ) -> BoxLevel:
        """With `withheld`, every box of the solution is a pair of colours that training's solutions never hold.

        `side` is that of a room smaller than this space's.
        """
        for _ in range(_ATTEMPTS):
            puzzle = Puzzle([], palette=palette_of(colours))
            if not all(puzzle.lengthen(rng, withheld) for _ in range(length)):
                continue
            for is_forward in rng.permutation([True] * forward + [False] * backward):
                self._branch(puzzle, rng, is_forward)
            if level := puzzle.lay_out(rng, side or self.size, self.margin):
                return level
        raise InputError(f"no solution of {length} boxes in a room of levels.size={self.size} fits the time limit")

    def mutate(self, level: BoxLevel, rng: np.random.Generator) -> BoxLevel:
        """Lengthen or shorten the solution, add or remove a branch, or move a box or the start."""
        for _ in range(_ATTEMPTS):
            puzzle, kind = Puzzle.of(level), rng.choice(7, p=[0.2, 0.08, 0.2, 0.1, 0.1, 0.22, 0.1])
            forward = sum(lock in puzzle.keys for _, lock in puzzle.distractors)
            backward = sum(content in puzzle.keys for content, _ in puzzle.distractors)
            if kind == 0 and level.length < self.max_length:
                puzzle.lengthen(rng)
            elif kind == 1 and level.length > self.min_length:
                puzzle.shorten()
            elif (kind == 2 and forward < self.forward) or (kind == 3 and backward < self.backward):
                self._branch(puzzle, rng, is_forward=kind == 2)
            elif kind == 4:
                puzzle.remove_distractor(rng)
            elif kind == 5:
                del puzzle.places[list(puzzle.places)[rng.integers(len(puzzle.places))]]
            elif kind == 6:
                puzzle.start = None
            if puzzle != Puzzle.of(level) and (edited := puzzle.lay_out(rng, self.size, self.margin)):
                return edited
        return level

    def measure(self, level: BoxLevel) -> dict[str, float]:
        return {"boxes": level.length, "distractors": len(level.distractors), "path_length": level.fewest_steps or 0}

    def best_return(self, level: BoxLevel) -> float:
        return level.length * LOCK_REWARD + GEM_REWARD

    def make_rules(self) -> Rules:
        from ued.levels.boxworld.rules import BoxRules

        return BoxRules(self.size)

    def rules_for(self, levels: Sequence[BoxLevel]) -> Rules:
        return BoxWorld(levels[0].size, max_length=1, margin=False).make_rules()

    def suite(self, name: str, is_validation: bool) -> HeldOut:
        """In this room, or else the smallest that holds the solution."""
        variant = name.removeprefix("boxworld-")
        lengths = range(2, max(self.max_length, 2) + 1) if variant == "pairs" else [int(variant)]
        size = next(size for size in range(self.size, 99) if capacity(size, self.margin) > lengths[-1])
        space = BoxWorld(size, 1, lengths[-1], self.forward, self.backward, self.branch_length, self.margin)

        def level(seed: int) -> BoxLevel:
            rng = stream(seed, f"boxworld {variant}")
            forward, backward = rng.integers((space.forward + 1, space.backward + 1)).tolist()
            length = lengths[seed % MAX_EPISODES % len(lengths)]
            return space.generate(rng, length, forward, backward, withheld=variant == "pairs")

        return HeldOut(self.domain, level, space.make_rules)

    def _side_for(self, rung: int, boxes: int) -> int:
        """It grows evenly with the rung, up to the whole room, and further if the boxes need it."""
        least = round(np.interp(rung, (0, self.rungs - 1), (min(_LEAST_SIDE, self.size), self.size)))
        return next((side for side in range(least, self.size) if capacity(side, self.margin) >= boxes), self.size)

    def _branch(self, puzzle: Puzzle, rng: np.random.Generator, is_forward: bool) -> None:
        room = capacity(self.size, self.margin) - len(puzzle)
        if is_forward:
            puzzle.add_forward_branch(rng, min(self.branch_length, room))
        elif room:
            puzzle.add_backward_branch(rng)
