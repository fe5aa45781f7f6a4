"""A level's picture: where its cells lie, and its form as text that JSON and HTML can hold."""

import base64
import io

import numpy as np


def bordered_box(x: int, y: int, pixels: int) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of a cell, in a picture with a border of one cell."""
    return (x + 1) * pixels, (y + 1) * pixels, (x + 2) * pixels, (y + 2) * pixels


def as_png(pixels: np.ndarray) -> str:
    from PIL import Image

    data = io.BytesIO()
    Image.fromarray(pixels).save(data, "PNG")
    return base64.b64encode(data.getvalue()).decode()


def from_png(text: str) -> np.ndarray:
    from PIL import Image

    return np.asarray(Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"]).convert("RGB"))
