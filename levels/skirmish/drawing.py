"""The field from above: the student's units in blue and the script's in orange."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

_PIXELS, _RADIUS = 12, 8
_LETTERS = {"marine": "m", "marauder": "M", "stalker": "s", "zealot": "Z", "zergling": "z", "hydralisk": "h"}
_GROUND, _ALLY, _ENEMY, _HEALTH = "#22262b", "#56b4e9", "#e69f00", "#7ddc8c"


class Figure(NamedTuple):
    kind: str
    x: float
    y: float
    is_enemy: bool
    health: float = 1.0  # as a fraction
    target: tuple[float, float] | None = None  # where it is shooting


def draw_field(figures: Sequence[Figure], side: int) -> np.ndarray:
    def pixel(x: float, y: float) -> tuple[float, float]:
        return x * _PIXELS, (side - y) * _PIXELS

    picture = Image.new("RGB", (side * _PIXELS,) * 2, _GROUND)
    pen = ImageDraw.Draw(picture)
    for figure in figures:
        if figure.target:
            pen.line([pixel(figure.x, figure.y), pixel(*figure.target)], _ENEMY if figure.is_enemy else _ALLY)
    for figure in figures:
        x, y = pixel(figure.x, figure.y)
        left, top = x - _RADIUS, y - _RADIUS
        pen.ellipse((left, top, x + _RADIUS, y + _RADIUS), _ENEMY if figure.is_enemy else _ALLY, _GROUND)
        pen.text((x, y), _LETTERS[figure.kind], "black", anchor="mm", font_size=12)
        pen.line((left, top - 3, left + 2 * _RADIUS * figure.health, top - 3), _HEALTH, 2)
    return np.asarray(picture)
