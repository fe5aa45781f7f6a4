"""The symbolic reference player with equipment. It has the observations and actions of `items`, and nothing else."""

from collections.abc import Mapping

import numpy as np

from ued.benchmarks.scripted import Scripted
from ued.nethack.actions import Action
from ued.nethack.columns import ARMOUR, DIGGERS, HERO, ITEM, SIGHTING
from ued.nethack.play.items.catalogue import RADAR_CHANNEL
from ued.nethack.record import OBSERVATION, Status
from ued.nethack.verbs import DOWN, FIRST_PLACE, PACK_PLACES, Verb

Command = tuple[int, ...]  # a verb, a place and a direction, as far as it has them

_COMPACT_DIRECTION, _COMPACT_VITALS = OBSERVATION["directions"][0][1], OBSERVATION["vitals"][0][0]
_VERBS = {
    Action.WAIT: Verb.WAIT,
    Action.SEARCH: Verb.REST,
    Action.DESCEND: Verb.DESCEND,
    Action.ASCEND: Verb.CLIMB,
    Action.PRAY: Verb.PRAY,
}
_IN_PERIL, _FIT = 0.4, 0.7  # shares of the hit points
_HEAVY, _FRESH = 200, 100  # of 255: about a banded mail, and a corpse of 25 turns
_TRIES = 12  # of one item's verb on one floor, after which it is taken not to work there


class ScriptedItems(Scripted):
    """`scripted`, which also wears armour, eats fresh corpses, heals, rests on Elbereth, and digs down when it can."""

    action_set = "items"

    def __init__(self, rng: np.random.Generator) -> None:
        super().__init__(rng)
        self.rest_of_command: list[int] = []
        self.tries: dict[tuple[int, Command], int] = {}

    def act(self, observation: Mapping[str, np.ndarray]) -> int:
        self.allowed = observation["mask"]
        self.hero = observation["vitals"][_COMPACT_VITALS:]
        if self.hero[HERO.asks_place] or self.hero[HERO.asks_direction]:
            return self.rest_of_command.pop(0) if self.rest_of_command else Verb.WAIT  # a masked choice cancels it
        self.items, self.sightings = observation["items"] > 0, observation["directions"][:, _COMPACT_DIRECTION:]
        self._look({**observation, "mask": self._compact_mask()})
        for urge in (self._survive, self._feed, self._equip, self._dig):
            if command := urge():
                self.last_move = None
                break
        else:
            command = self._command_for(self._decide())
        first, *self.rest_of_command = command
        return int(first)

    def _compact_mask(self) -> np.ndarray:
        mask = np.zeros(len(Action), bool)
        mask[:8] = self.allowed[:8]
        mask[Action.KICK_NORTH : Action.KICK_WEST + 1] = self.allowed[Verb.KICK]
        mask[list(_VERBS)] = self.allowed[list(_VERBS.values())]
        mask[Action.PRAY] &= not self.hero[HERO.on_altar]
        return mask

    def _command_for(self, action: int) -> Command:
        if Action.KICK_NORTH <= action <= Action.KICK_WEST:
            return Verb.KICK, 2 * (action - Action.KICK_NORTH)
        return (_VERBS.get(Action(action), action),)

    def _look(self, observation: Mapping[str, np.ndarray]) -> None:
        super()._look(observation)
        self.supplies |= np.isin(RADAR_CHANNEL[observation["glyphs"]], (ARMOUR, DIGGERS)) & (observation["visits"] == 0)
        for move in np.flatnonzero(self.sightings[:, SIGHTING.peaceful]).tolist():
            self.foes[self._ahead(move)] = False
            self.peaceful[int(observation["glyphs"][self._ahead(move)])] = self.turn
        self.is_calm = not self.foes[max(self.y - 3, 0) : self.y + 4, max(self.x - 3, 0) : self.x + 4].any()

    def _use(self, verb: Verb, suitable: np.ndarray, *direction: int) -> Command | None:
        """The first suitable place that has not been tried too often."""
        for place in np.flatnonzero(suitable & ~self.items[:, ITEM.for_sale]) if self.allowed[verb] else ():
            command = verb, FIRST_PLACE + int(place), *direction
            key = self.status[Status.DEPTH], command
            self.tries[key] = self.tries.get(key, 0) + 1
            if self.tries[key] <= _TRIES:
                return command
        return None

    def _having(self, *features: int, underfoot: bool = False) -> np.ndarray:
        is_there = (np.arange(len(self.items)) >= PACK_PLACES) == underfoot
        return self.items[:, features].all(1) & is_there

    def _survive(self) -> Command | None:
        if (prayer := self._pray()) is not None:
            return self._command_for(prayer)
        is_safe = bool(self.hero[HERO.on_elbereth]) and self.turn - self.hurt_at > 1
        if is_safe and self.health < _FIT and self.status[Status.HUNGER] < 3:
            return (Verb.REST,)
        if self.health >= _IN_PERIL or self.is_calm or self.on_stairs:
            return None
        if cure := self._use(Verb.QUAFF, self._having(ITEM.potion, ITEM.heals, ITEM.identified)):
            return cure
        is_useless = self.sightings[:, SIGHTING.monster_ignores_elbereth].any()
        return (Verb.ENGRAVE,) if self.allowed[Verb.ENGRAVE] and not is_useless else None

    def _feed(self) -> Command | None:
        wholesome, hunger = ~self.items[:, ITEM.harms_user], self.status[Status.HUNGER]
        fresh = self.seen["items"][:, ITEM.fresh] > _FRESH
        if self.is_calm and (
            meal := self._use(Verb.EAT, self._having(ITEM.corpse, underfoot=True) & wholesome & fresh)
        ):
            return meal
        rations = self._having(ITEM.food) & wholesome & (fresh | ~self.items[:, ITEM.corpse])
        return self._use(Verb.EAT, rations) if hunger >= (2 if self.is_calm else 3) else None

    def _equip(self) -> Command | None:
        weapons = self._having(ITEM.weapon, ITEM.better)
        if not self.is_calm:
            has_foe_beside = bool(self.hero[HERO.foes_beside])
            return self._use(Verb.WIELD, weapons) if has_foe_beside and self._is_digger_in_hand() else None
        light = self.seen["items"][:, ITEM.weight] < _HEAVY
        armour = self._having(ITEM.wearable, ITEM.better, underfoot=True) & light
        food = self._having(ITEM.food, underfoot=True) & ~self.items[:, [ITEM.corpse, ITEM.harms_user]].any(1)
        digger = self._having(ITEM.tool, ITEM.digs, underfoot=True) & ~self._having(ITEM.tool, ITEM.digs).any()
        wear = self._use(Verb.WEAR, self._having(ITEM.wearable, ITEM.better))
        return wear or self._use(Verb.PICK_UP, armour | food | digger)

    def _is_digger_in_hand(self) -> bool:
        return bool(self._having(ITEM.wielded, ITEM.digs).any())

    def _dig(self) -> Command | None:
        is_in_the_way = self.on_stairs or self.hero[HERO.on_up_stairs] or self.hero[HERO.in_shop]
        if not self.is_calm or self.health < _FIT or is_in_the_way:
            return None
        wand = self._use(Verb.ZAP, self._having(ITEM.wand, ITEM.digs, ITEM.identified), DOWN)
        return wand or self._use(Verb.APPLY, self._having(ITEM.tool, ITEM.digs), DOWN)
