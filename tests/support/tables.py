"""Real games, played an action at a time."""

import numpy as np
from helpers import floor_of

from ued.core.world import IDLE
from ued.levels.minihack.floors import DescentLevel
from ued.nethack.verbs import FIRST_PLACE, PACK_PLACES


class Table:
    """One MiniHack game, played an action at a time."""

    def __init__(self, world):
        self.world = world

    def start(self, level, seed=0):
        return self.world.step(np.array([IDLE]), {0: (level, seed)}).refused

    def act(self, *actions):
        for action in actions:
            self.step = self.world.step(np.array([action]), {})
        return self.step.ends[0]

    def __getitem__(self, key):
        return self.world.observation[key][0]

    @property
    def message(self):
        return bytes(self["message"]).rstrip(b"\0").decode()

    @property
    def position(self):
        return tuple(self["status"][:2])


class ItemTable(Table):
    def begin(self, inside="@....>", things=(), seed=0, floors=1, is_hard=False, **keys):
        """A corridor one cell high. `things` are (kind, name, cells east of the hero)."""
        placed = [(kind, name, 1 + x, 1) for kind, name, x in things]
        floor = floor_of(
            "-" * (len(inside) + 2), f"-{inside}-", "-" * (len(inside) + 2), things=placed, is_hard=is_hard
        )
        assert not self.start(DescentLevel((floor,) * floors, **keys), seed)

    def do(self, *actions):
        for action in actions:
            assert self["mask"][action], (action, self.message)
            end = self.act(action)
        return end

    def hero(self, feature):
        return self["vitals"][32 + feature]

    def sighting(self, direction, feature):
        return self["directions"][direction, 56 + feature]

    @property
    def allowed(self):
        return np.flatnonzero(self["mask"]).tolist()

    @property
    def newest(self):
        return FIRST_PLACE + int(np.flatnonzero(self["item_kinds"][:PACK_PLACES])[-1])
