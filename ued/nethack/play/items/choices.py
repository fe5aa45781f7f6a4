"""Which verb, place or direction may come next. Deadly choices stay allowed, and only pointless ones are masked."""

from typing import Any

import numpy as np

from ued.core.kernels import inner
from ued.nethack import verbs
from ued.nethack.actions import DX, DY, Action
from ued.nethack.columns import DIRECTION, FOES, HERO, HERO_FEATURES, ITEM, ITEM_FEATURES, SIGHTING
from ued.nethack.glyphs import THING, Terrain, Thing
from ued.nethack.observe.memory import on_map
from ued.nethack.play.controls import UNCHOSEN
from ued.nethack.play.items.catalogue import AIM, ANYWHERE, AT_LOCK, UNAIMED
from ued.nethack.play.items.pack import YES
from ued.nethack.play.items.sightings import COMPACT_DIRECTION, COMPACT_VITALS
from ued.nethack.record import Status
from ued.nethack.verbs import DOWN, FIRST_PLACE, PLACES, SELF, Command, Verb, bits_of

COMMANDS = [Command(b"")] * Verb.WAIT + [verb.command for verb in Verb]  # by `bit_of` each verb
TAKES_PLACE = np.array([command.items is not None for command in COMMANDS])
_WHEN = np.array([command.when for command in COMMANDS])
_AIMS = np.array([command.aim for command in COMMANDS])
_AIMED = bits_of(*(verb for verb in Verb if verb.command.aim != verbs.NOWHERE))
_COMPASS = bits_of(*range(8))


@inner()
def _sees(game: Any, direction: int, feature: int) -> bool:
    return game.item_directions[direction, COMPACT_DIRECTION + feature] != 0


@inner()
def _hero(game: Any, feature: int) -> bool:
    return game.item_vitals[COMPACT_VITALS + feature] != 0


@inner()
def _directions_of(game: Any, feature: int) -> int:
    bits = 0
    for direction in range(8):
        bits |= _sees(game, direction, feature) << direction
    return bits


@inner()
def _doors(game: Any, door: int) -> int:
    bits = 0
    for direction in range(0, 8, 2):
        x, y = game.status[Status.X.value] + DX[direction], game.status[Status.Y.value] + DY[direction]
        bits |= (on_map(x, y) and game.terrain[y, x] == door) << direction
    return bits


@inner()
def _rock(game: Any) -> int:
    hero_x, hero_y = game.status[Status.X.value], game.status[Status.Y.value]
    on_stairs = game.terrain[hero_y, hero_x] == Terrain.STAIRS_DOWN or _hero(game, HERO.on_up_stairs)
    bits = (not on_stairs and not _hero(game, HERO.levitating)) << DOWN
    for direction in range(8):
        x, y = hero_x + DX[direction], hero_y + DY[direction]
        if on_map(x, y):
            bits |= (
                game.terrain[y, x] <= Terrain.LOCKED_DOOR or THING[game.glyphs[y, x]] == Thing.BOULDER
            ) << direction
    return bits


@inner()
def needs_direction(game: Any, verb: int, place: int) -> bool:
    return AIM[game.item_kinds[place]] != UNAIMED if _AIMS[verb] == verbs.AS_ITS_ITEM else _AIMS[verb] != verbs.NOWHERE


@inner()
def _directions(game: Any, verb: int, place: int) -> int:
    """A bit for each."""
    if _AIMS[verb] == verbs.AT_PEACEFUL:
        return _directions_of(game, SIGHTING.peaceful)
    if _AIMS[verb] == verbs.AT_OPEN_DOOR:
        return _doors(game, Terrain.OPEN_DOOR.value)
    if _AIMS[verb] == verbs.AT_FOE:
        return _directions_of(game, SIGHTING.foe_in_line)
    if _AIMS[verb] == verbs.AT_LOCKED_DOOR or AIM[game.item_kinds[place]] == AT_LOCK:
        return _doors(game, Terrain.LOCKED_DOOR.value)
    if AIM[game.item_kinds[place]] == ANYWHERE:
        return _COMPASS | 1 << DOWN | 1 << SELF
    return _rock(game)


@inner()
def _uses(game: Any, controls: Any, place: int) -> int:
    uses = controls.uses[place] & ~controls.futile_uses[place]
    for verb in range(Verb.WAIT.value, len(_AIMS) if uses & _AIMED else 0):
        if uses >> verb & 1 and needs_direction(game, verb, place) and not _directions(game, verb, place):
            uses ^= 1 << verb
    return uses


@inner()
def _occasions(game: Any, controls: Any) -> int:
    """A bit for each `Command.when` that holds."""
    status, is_afloat = game.status, _hero(game, HERO.levitating)
    is_first_floor = status[Status.BRANCH.value] == 0 and status[Status.BRANCH_LEVEL.value] == 1
    is_hurt = status[Status.HIT_POINTS.value] < status[Status.MAX_HIT_POINTS.value]
    is_at_risk = is_hurt or _hero(game, HERO.near + FOES)
    is_laden = _hero(game, HERO.burden) or _hero(game, HERO.on_altar)  # an altar tells a curse
    for place in range(PLACES):
        is_laden |= controls.uses[place] != 0 and controls.futile_uses[place] >> Verb.PICK_UP.value & 1 != 0
    bits = 1 << verbs.ALWAYS
    bits |= (game.mask[Action.DESCEND.value] != 0 and not is_afloat) << verbs.ON_STAIRS_DOWN
    bits |= (_hero(game, HERO.on_up_stairs) and not is_first_floor) << verbs.ON_STAIRS_UP
    bits |= (game.mask[Action.PRAY.value] != 0 or _hero(game, HERO.on_altar)) << verbs.IN_NEED
    bits |= (is_at_risk and not _hero(game, HERO.on_elbereth) and not is_afloat) << verbs.AT_RISK
    return bits | is_laden << verbs.LADEN


@inner()
def _verbs(game: Any, controls: Any) -> int:
    occasions = _occasions(game, controls)
    bits = 0
    for place in range(PLACES):
        if controls.uses[place]:
            bits |= _uses(game, controls, place)
    for verb in range(Verb.WAIT.value, len(_AIMS)):
        if not TAKES_PLACE[verb]:
            bits |= (_AIMS[verb] == verbs.NOWHERE or _directions(game, verb, np.int64(UNCHOSEN)) != 0) << verb
        bits &= ~((occasions >> _WHEN[verb] & 1 == 0) << verb)
    return bits & controls.allowed_verbs & ~controls.futile_verbs | 1 << Verb.WAIT.value


@inner()
def write_choices(game: Any, controls: Any) -> None:
    """The mask, and the features that show how far a command has come."""
    verb, place, mask, hero = controls.verb, controls.place, game.item_mask, game.item_vitals[COMPACT_VITALS:]
    asks_place = verb != UNCHOSEN and TAKES_PLACE[verb] and place == UNCHOSEN
    bits = 0
    if verb == UNCHOSEN:
        bits = _verbs(game, controls)
        for direction in range(8):
            bits |= (game.mask[direction] != 0 and not _sees(game, direction, SIGHTING.peaceful)) << direction
    elif not asks_place:
        bits = _directions(game, verb, place)
    for action in range(FIRST_PLACE):
        mask[action] = bits >> action & 1
    for other in range(PLACES):
        mask[FIRST_PLACE + other] = asks_place and _uses(game, controls, other) >> verb & 1 != 0
        game.items[other, ITEM.usable] = YES * mask[FIRST_PLACE + other]
    for feature in range(ITEM_FEATURES):
        hero[HERO.chosen_item + feature] = 0 if place == UNCHOSEN else game.items[place, feature]
    for direction in range(8):
        game.item_directions[direction, DIRECTION.allowed] = YES * mask[direction]
    hero[HERO.asks_place], hero[HERO.asks_direction] = YES * asks_place, YES * (verb != UNCHOSEN and not asks_place)
    for other in range(Verb.KICK.value, FIRST_PLACE):
        hero[HERO.verb_is_pending + other - Verb.KICK.value] = YES * (other == verb)
    for other in range(Verb.DESCEND.value, FIRST_PLACE):
        hero[HERO.verb_is_allowed + other - Verb.DESCEND.value] = YES * mask[other]
    for later in range(controls.later_verbs):
        mask[FIRST_PLACE + PLACES + later] = is_allowed = bits >> (FIRST_PLACE + later) & 1
        hero[HERO_FEATURES + 2 * later] = YES * (verb == FIRST_PLACE + later)
        hero[HERO_FEATURES + 2 * later + 1] = YES * is_allowed
