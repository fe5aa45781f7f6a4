"""Features that a config adds by name. Each is a function of one game's record, from 0 to 1, as a user's own is."""

import functools
import pickle
from typing import Any

import numba

from ued.core.kernels import compiled_for_user
from ued.nethack.columns import ITEM
from ued.nethack.interface import Feature
from ued.nethack.observe.features import as_byte
from ued.nethack.record import RECORD
from ued.nethack.verbs import PACK_PLACES


def carries_digger(game: Any) -> float:
    """Whether the pack holds something that is known to dig. It needs actions=items."""
    return game.items[:PACK_PLACES, ITEM.digs].max() == 255


@functools.cache
def compiled(feature: Feature) -> Any:
    """A C function that returns one more than the feature's byte, since an error makes it return 0."""
    function = numba.njit(boundscheck=True)(pickle.loads(feature.function))
    signature = numba.int64(numba.from_dtype(RECORD), numba.int64)
    return compiled_for_user(lambda game, _: 1 + as_byte(function(game)), signature, f"the feature {feature.name}")
