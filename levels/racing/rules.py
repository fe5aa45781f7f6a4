"""The race's rules in JAX."""

from typing import Any

import jax.numpy as jnp
import numpy as np

from ued.core import End, LevelError
from ued.core.rule_versions import FIRST_RULES, rules_in_force
from ued.core.rules import Arrays
from ued.core.world import RUNNING, Spec
from ued.levels.racing import views
from ued.levels.racing.car import TOP_SPEED, drive
from ued.levels.racing.track import HALF_WIDTH, TILE, Track

LAP_REWARD, STEP_COST, CRASH_COST = 1000.0, 0.8, 100.0
PAID_STEPS = LAP_REWARD / STEP_COST  # with a longer time limit each costs less, so that a lap always beats a crash
RUN_OFF = 8.0  # metres of grass before the barrier
_SENSED = np.arange(-4, 20)  # tiles around the nearest whose edges the rays can meet
_NOWHERE = 1e6


def _complex(pairs: Any) -> Any:
    return pairs[..., 0] + 1j * pairs[..., 1]


def _pairs(points: Any) -> Any:
    return jnp.stack([points.real, points.imag], -1)


class RacingRules:
    """An action is (steering, pedal). `motion` is the forward and sideways speeds, on the road, and the lap's share.

    Without that share, a time-out is worth as much as a start, and a student learns never to finish.
    """

    def __init__(self, tiles: int, view: str, resolution: int) -> None:
        self._tiles, self._view, self._resolution = tiles, view, resolution
        self._spreads_cost = rules_in_force() > FIRST_RULES
        shown = ((resolution, resolution, 3), "uint8") if view == "pixels" else ((len(views.RAYS),), "float32")
        observation = {view: shown, "motion": ((4,), "float32")}
        self.spec = Spec(observation, 2, continuous=True, return_scale=100.0, action_names=("steering", "pedal"))

    def encode(self, level: Track) -> dict[str, np.ndarray]:
        if not isinstance(level, Track):
            raise LevelError(f"the racing world plays a Track, not a {type(level).__name__}")
        if level.tiles > self._tiles:
            raise LevelError(f"a track of {level.length:.0f} m does not fit a world of {self._tiles * TILE:.0f} m")
        centres = level.centres()
        headings = np.exp(1j * np.angle(np.roll(centres, -1) - np.roll(centres, 1)))
        tiles = np.full((2, self._tiles), _NOWHERE, np.complex64)
        tiles[:, : len(centres)] = centres, headings
        centres, headings = tiles.view(np.float32).reshape(2, -1, 2)
        return {"centres": centres, "headings": headings, "facts": np.array([level.tiles, level.max_steps], np.int32)}

    def reset(self, level: Arrays) -> Arrays:
        return {
            "position": level["centres"][0],
            "velocity": jnp.zeros(2),
            "heading": jnp.angle(_complex(level["headings"][0])),
            "visited": jnp.zeros(self._tiles, bool),
            "nearest": jnp.int32(0),
            "progress": jnp.int32(0),  # tiles along the centre line, on the road or beside it
            "on_road": jnp.bool_(True),
            "time": jnp.int32(0),
        }

    def step(self, level: Arrays, state: Arrays, action: Any) -> tuple[Arrays, Any, Any]:
        steering, pedal = jnp.clip(action, -1, 1)
        car = {key: _complex(state[key]) for key in ("position", "velocity")} | {"heading": state["heading"]}
        car = dict(drive(car, steering, pedal, state["on_road"]))
        car |= {key: _pairs(car[key]) for key in ("position", "velocity")}
        squared = jnp.square(level["centres"] - car["position"]).sum(-1)
        under = squared <= HALF_WIDTH**2 + (TILE / 2) ** 2
        visited, time, (tiles, max_steps) = state["visited"] | under, state["time"] + 1, level["facts"]
        crashed = squared.min() > (HALF_WIDTH + RUN_OFF) ** 2
        cost = STEP_COST * jnp.minimum(1, PAID_STEPS / max_steps) if self._spreads_cost else STEP_COST
        reward = LAP_REWARD * (under & ~state["visited"]).sum() / tiles - cost - CRASH_COST * crashed
        nearest = squared.argmin()
        progress = state["progress"] + (nearest - state["nearest"] + tiles // 2) % tiles - tiles // 2
        end = jnp.select(
            [crashed, progress >= tiles, time >= max_steps], [End.DIED, End.SOLVED, End.TIMED_OUT], RUNNING
        )
        place = {"visited": visited, "nearest": nearest, "progress": progress, "on_road": under.any(), "time": time}
        return car | place, reward, end

    def observe(self, level: Arrays, state: Arrays) -> Arrays:
        position, unturn = _complex(state["position"]), jnp.cos(state["heading"]) - 1j * jnp.sin(state["heading"])
        own = _complex(state["velocity"]) * unturn
        lap = state["progress"] / level["facts"][0]
        motion = jnp.stack([2 * own.real / TOP_SPEED, 8 * own.imag / TOP_SPEED, state["on_road"], lap])
        if self._view == "pixels":
            centres = (_complex(level["centres"]) - position) * unturn
            return {"pixels": views.pixels(centres, state["visited"], self._resolution), "motion": motion}
        near = (state["nearest"] + _SENSED) % level["facts"][0]
        sides = jnp.array([[1j], [-1j]]) * HALF_WIDTH * _complex(level["headings"][near])
        edges = (_complex(level["centres"][near]) + sides - position) * unturn
        # The root spends more of the range on what is close.
        return {"sensors": jnp.sqrt(views.ranges(edges)), "motion": motion}

    def draw(self, level: Track, state: Arrays) -> np.ndarray:
        return level.picture(complex(*state["position"]), size=384)
