"""Which world plays a space's levels."""

from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ued.core import InputError
from ued.core.abilities import SpaceAbilities, abilities_of
from ued.core.rule_versions import rules_in_force, under_rules
from ued.core.world import Spec, World
from ued.nethack.actions import ActionSet
from ued.nethack.play.rewards import Reward
from ued.nethack.record import SPECS


@dataclass(frozen=True)
class WorldRecipe:
    """All that decides how a space's levels are played. They are MiniHack's, unless it brings a world of its own."""

    space: Any = None
    reward: Reward = Reward()
    calendar: str = "plain"
    action_set: ActionSet = "compact"
    rules: int = field(default_factory=rules_in_force)
    verbs: tuple[str, ...] | None = None
    observation: int | None = None  # its version; by default that of the rules

    @cached_property
    def abilities(self) -> SpaceAbilities:
        return abilities_of(self.space)

    def spec(self) -> Spec:
        if self.abilities.plays_games:
            return SPECS[self.action_set]
        with closing(self.open(1)) as world:
            return world.spec

    def open(self, slots: int, workers: int = 1) -> World:
        abilities = self.abilities
        if not abilities.plays_games and self.action_set != "compact":
            raise InputError(
                f"actions={self.action_set} is for MiniHack and NetHack, and this world has its own actions"
            )
        if abilities.spread_world and min(slots, workers) > 1:
            return abilities.spread_world(slots, workers)
        if abilities.make_world:
            return abilities.make_world(slots)
        if abilities.make_rules:
            from ued.levels.stepped import SteppedWorld

            with under_rules(self.rules):
                return SteppedWorld(abilities.make_rules(), slots)
        from ued.levels.games import MiniHackWorld, NetHackWorld

        kind = NetHackWorld if abilities.plays_nethack else MiniHackWorld
        return kind(
            slots, workers, self.reward, self.calendar, self.action_set, self.rules, self.verbs, self.observation
        )
