"""What the driver sees. Points come as complex numbers in the car's frame: forward, and to the left."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ued.levels.racing.track import CAR, GRASS, HALF_WIDTH, ROAD

RAYS = np.exp(1j * np.radians([90, 60, 35, 18, 7, 0, -7, -18, -35, -60, -90])).astype(np.complex64)
RANGE = 64.0
_SHOWN, _AHEAD = 80.0, 24.0  # metres across the picture, and from the car to its middle
_DRAWN_TILES = 96


def _cross(a: Any, b: Any) -> Any:
    return a.real * b.imag - a.imag * b.real


def ranges(edges: Any) -> Any:
    """edges: [side, point]. The distance along each ray to the first edge, as a share of RANGE."""
    starts, spans, rays = edges[:, :-1].ravel(), jnp.diff(edges).ravel(), jnp.asarray(RAYS)[:, None]
    slant = _cross(rays, spans)
    slant = jnp.where(abs(slant) < 1e-6, 1e-6, slant)
    distance, along = _cross(starts, spans) / slant, _cross(starts, rays) / slant
    return jnp.where((distance >= 0) & (along >= 0) & (along <= 1), distance, RANGE).min(1).clip(0, RANGE) / RANGE


def pixels(centres: Any, visited: Any, resolution: int) -> Any:
    """[row, column, RGB] from above, with the car facing up. Tiles that have paid are darker."""
    offsets = ((np.arange(resolution) + 0.5) / resolution - 0.5) * _SHOWN
    points = (_AHEAD - offsets[:, None] - 1j * offsets).astype(np.complex64)
    _, nearest = jax.lax.top_k(-abs(centres - _AHEAD), min(_DRAWN_TILES, len(centres)))
    apart = jnp.asarray(points)[..., None] - centres[nearest]
    covered = apart.real**2 + apart.imag**2 <= HALF_WIDTH**2
    fresh, paid = ((covered & (visited[nearest] == state)).any(-1)[..., None] for state in (False, True))
    ground = jnp.where(paid, jnp.array(ROAD) * 2 // 3, jnp.where(fresh, jnp.array(ROAD), jnp.array(GRASS)))
    body = (abs(points.real) <= max(2.5, _SHOWN / resolution)) & (abs(points.imag) <= max(1.2, _SHOWN / resolution))
    return jnp.where(body[..., None], jnp.array(CAR), ground).astype(jnp.uint8)
