"""A level's picture for the report, with marks where the student was surprised or where an edit changed it.

A mark's `box` is (left, top, right, bottom), in cells of `glyphs` or in pixels of `png`.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ued.core import LevelError
from ued.core.abilities import abilities_of
from ued.levels.mix import unmixed
from ued.levels.pictures import as_png
from ued.worlds.traits import HasCells, floors_of, has_picture, name_of

Picture = dict[str, Any]
Box = tuple[int, int, int, int]


def _changes(before: np.ndarray, after: np.ndarray) -> list[Box]:
    """One box for each patch that differs."""
    from scipy import ndimage

    if before.shape != after.shape:
        return []
    differs = (before != after).reshape(*after.shape[:2], -1).any(-1)
    patches = ndimage.find_objects(ndimage.label(differs, np.ones((3, 3)))[0])
    return [(across.start, down.start, across.stop, down.stop) for down, across in patches]


def _first_pictures(space: Any) -> Callable[[Any], np.ndarray | None]:
    if not (make_rules := abilities_of(space).make_rules):
        return lambda level: None
    from ued.worlds.compiled import first_picture, playable

    return partial(first_picture, playable(make_rules()))


class LevelPictures:
    """`trial` reveals MiniHack's levels, and is None for any others. `space` draws those that have no picture."""

    def __init__(self, trial: Any, space: Any = None) -> None:
        self._trial, self._first_picture = trial, _first_pictures(space)
        self._revealed: dict[Any, np.ndarray] = {}

    def with_surprises(self, level: Any, surprises: Sequence[Sequence[Any]]) -> Picture:
        """Of several floors it shows the one with the greatest."""
        floors = self._floors(level)
        surprises = [each for each in surprises if 0 <= each[4] < len(floors)]
        shown = surprises[0][4] if surprises else 0
        marks = [
            {"step": step + 1, "error": round(error, 3), "box": box}
            for step, error, x, y, floor in surprises
            if floor == shown and (box := self._box_of(level, x, y))
        ]
        return self._picture(level, shown, marks)

    def with_edits(self, level: Any, parent: Any) -> Picture:
        """Of several floors it shows the first that its parent lacks."""
        floors, before = self._floors(level), [] if parent is None else self._floors(parent)
        drawings = list(map(self._drawing, before))
        for index, floor in enumerate(floors if before else ()):
            drawing = self._drawing(floor)
            if drawing is not None and not any(np.array_equal(drawing, np.asarray(other)) for other in drawings):
                former = drawings[index] if len(before) == len(floors) else None
                boxes = [] if former is None else _changes(former, drawing)
                return self._picture(level, index, [{"box": box} for box in boxes])
        return self._picture(level, 0, [])

    def _floors(self, level: Any) -> Sequence[Any]:
        return floors_of(level) if self._trial else [level]

    def _box_of(self, level: Any, x: int, y: int) -> Box | None:
        if self._trial:
            return x, y, x + 1, y + 1
        return level.box_of(x, y) if isinstance(level := unmixed(level), HasCells) else None

    def _drawing(self, floor: Any) -> np.ndarray | None:
        """Glyphs or pixels."""
        if not self._trial:
            return floor.picture() if has_picture(floor) else self._first_picture(floor)
        try:
            if floor not in self._revealed:
                self._revealed[floor] = self._trial.reveal(floor)
        except LevelError:
            return None
        return self._revealed[floor]

    def _picture(self, level: Any, floor: int, marks: list[dict[str, Any]]) -> Picture:
        floors = self._floors(level)
        if (drawing := self._drawing(floors[floor])) is None:
            return {"text": str(level)}
        if not self._trial:
            return {"name": name_of(level), "png": as_png(drawing), "marks": marks}
        from ued.nethack.observe.pictures import window_of

        rows, columns = window_of(drawing)
        corner = [columns.start, rows.start] * 2
        marks = [mark | {"box": np.subtract(mark["box"], corner).tolist()} for mark in marks]
        which = {"floor": floor + 1, "floors": len(floors)} if len(floors) > 1 else {}
        return {"name": name_of(level), "glyphs": drawing[rows, columns].tolist(), "marks": marks, **which}
