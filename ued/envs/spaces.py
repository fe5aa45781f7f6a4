"""An observation's parts and the actions as Gymnasium's spaces."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ued.core.world import Spec
from ued.nethack.columns import CHANNEL
from ued.nethack.record import CROP, OBSERVATION


def box_of(key: str, shape: tuple[int, ...], dtype: str) -> spaces.Box:
    kind = np.dtype(dtype)
    if (key, (shape, dtype)) == ("crop", OBSERVATION["crop"]):
        # The hero's own cell never shows a monster. Saying so keeps libraries from taking it for a photograph.
        high = np.full(shape, 255, kind)
        high[CROP // 2, CROP // 2, CHANNEL.monster] = 1
        return spaces.Box(0, high, shape, kind.type)
    if kind.kind == "b":
        return spaces.Box(0, 1, shape, np.bool_)  # type: ignore[arg-type]
    limits: Any = np.finfo(kind) if kind.kind == "f" else np.iinfo(kind)
    return spaces.Box(max(limits.min, -(2**62)), min(limits.max, 2**62), shape, kind.type)


def action_space_of(spec: Spec) -> spaces.Space[Any]:
    if spec.continuous:
        return spaces.Box(-1, 1, spec.action_shape, np.float32)
    return spaces.MultiDiscrete([spec.actions] * spec.units) if spec.units else spaces.Discrete(spec.actions)
