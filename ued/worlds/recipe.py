"""Which world plays a space's levels."""

from contextlib import closing

from ued.core import InputError
from ued.core.rule_versions import under_rules
from ued.core.world import Spec, World
from ued.worlds.orders import GameRecipe


class WorldRecipe(GameRecipe):
    """The levels are MiniHack's, unless their space brings a world of its own."""

    def spec(self) -> Spec:
        if self.abilities.plays_games:
            return self.interface.spec
        with closing(self.open(1)) as world:
            return world.spec

    def open(self, slots: int, workers: int = 1) -> World:
        abilities = self.abilities
        if not abilities.plays_games and (actions := self.interface.action_set) != "compact":
            raise InputError(f"actions={actions} is for MiniHack and NetHack, and this world has its own actions")
        if abilities.spread_world and min(slots, workers) > 1:
            return abilities.spread_world(slots, workers)
        if abilities.make_world:
            return abilities.make_world(slots)
        if abilities.make_rules:
            from ued.worlds.stepped import SteppedWorld

            with under_rules(self.rules):
                return SteppedWorld(abilities.make_rules(), slots)
        from ued.worlds.games import GameWorld

        return GameWorld(self, slots, workers)
