"""A car whose tyres give only so much force: asked for more, it skids. Vectors are complex numbers."""

from typing import Any

import jax.numpy as jnp

from ued.core.rules import Arrays

SECONDS_PER_ACTION, _SUBSTEPS = 0.16, 4
TOP_SPEED = 36.0  # m/s, where drag cancels the engine
_ENGINE, _BRAKES = 9.0, 18.0  # m/s²
_ROAD_GRIP, _GRASS_GRIP = 16.0, 6.0  # m/s²
_GRASS_DRAG = 0.4  # 1/s
_SHARPEST_CURVE = 1 / 5  # 1/m, at full lock
_OVERSTEER = 1.6  # the body can turn this much faster than the grip can bend the path


def drive(car: Arrays, steering: Any, pedal: Any, on_road: Any) -> Arrays:
    """`steering` is from −1 (left) to 1 (right), and `pedal` from −1 (brake) to 1 (accelerate)."""
    position, velocity, heading = car["position"], car["velocity"], car["heading"]
    grip, seconds = jnp.where(on_road, _ROAD_GRIP, _GRASS_GRIP), SECONDS_PER_ACTION / _SUBSTEPS
    for _ in range(_SUBSTEPS):
        speed = abs(velocity)
        fastest_turn = jnp.minimum(speed * _SHARPEST_CURVE, _OVERSTEER * grip / jnp.maximum(speed, 1e-3))
        heading = heading - steering * fastest_turn * seconds
        nose = jnp.cos(heading) + 1j * jnp.sin(heading)
        own = velocity * nose.conj()  # forward, and to the left
        stopping = jnp.clip(own.real / seconds, -_BRAKES, _BRAKES)
        wanted = pedal * jnp.where(pedal > 0, _ENGINE, stopping) - 1j * own.imag / seconds
        tyres = wanted * grip / jnp.maximum(abs(wanted), grip)
        drag = _ENGINE * speed / TOP_SPEED**2 + _GRASS_DRAG * ~on_road
        velocity = velocity + (tyres * nose - drag * velocity) * seconds
        position = position + velocity * seconds
    return {"position": position, "velocity": velocity, "heading": heading}
