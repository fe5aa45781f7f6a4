"""A picture of an observation, for a world that draws none of its own."""

import numpy as np

from ued.core.world import Observation

_COLOURS = np.array(
    [(86, 180, 233), (255, 255, 255), (120, 120, 120), (230, 159, 0), (0, 158, 115), (213, 94, 0), (204, 121, 167)],
    np.uint8,
)
_MOST_BARS, _BAR_HEIGHT, _BAR_WIDTH = 64, 48, 12


def sketch(observation: Observation) -> np.ndarray:
    """[row, column, RGB]: its first grid, with a colour for each channel, or else a bar for each of its numbers."""
    shown = [array for name, array in observation.items() if name != "mask"]
    grid = next((array for array in shown if array.ndim == 3), None)
    if grid is None:
        return _bars(np.concatenate([array.ravel() for array in shown])[:_MOST_BARS].astype(float))
    if grid.dtype == np.uint8 and grid.shape[-1] in (1, 3):
        return np.broadcast_to(grid, (*grid.shape[:2], 3)).copy()
    return np.asarray(_COLOURS[grid.argmax(-1) % len(_COLOURS)] * grid.any(-1, keepdims=True))


def _bars(numbers: np.ndarray) -> np.ndarray:
    heights = np.linspace(1, -1, 2 * _BAR_HEIGHT + 1)[:, None]
    tops = numbers / (1 + abs(numbers))
    is_filled = (np.minimum(tops, 0) <= heights) & (heights <= np.maximum(tops, 0))
    colours = _COLOURS[np.arange(len(numbers)) % len(_COLOURS)]
    return np.asarray(is_filled[..., None] * colours).repeat(_BAR_WIDTH, 1)
