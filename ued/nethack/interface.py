"""What a player sees and may do. A student is stored with its own, so nothing that is added later changes it."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ued.core import InputError
from ued.core.world import Spec
from ued.nethack.actions import KEYBOARD_SIZE, Action, ActionSet
from ued.nethack.record import ITEMS, LONGER, MAX_FEATURES, OBSERVATION, TERMINAL
from ued.nethack.verbs import ITEM_ACTIONS, PACK_PLACES, PILE_PLACES, VERBS, check_verbs_of

FEATURES = {"carries_digger": "ued.nethack.observe.named_features:carries_digger"}


class Feature(NamedTuple):
    """One more column of `vitals`."""

    name: str
    function: bytes  # as `ued.io.portable` packs it


def _glyph_tables() -> dict[str, np.ndarray]:
    from ued.nethack.glyphs import tables

    return tables()


@dataclass(frozen=True)
class Interface:
    action_set: ActionSet = "compact"
    verbs: tuple[str, ...] | None = None  # those of `items` that are not masked; None for the standard ones
    observation: int | None = None  # its version; by default that of the rules
    features: tuple[Feature, ...] = ()
    later_verbs: int = 0  # the actions after the places, masked or not

    def __post_init__(self) -> None:
        names = [feature.name for feature in self.features]
        if len(set(names)) < len(names) or len(names) > MAX_FEATURES:
            raise InputError(f"a student has at most {MAX_FEATURES} features, each with a name of its own, not {names}")

    def with_verbs(self, names: Iterable[str] | None) -> Self:
        """It keeps the actions that it had."""
        verbs = check_verbs_of(self.action_set, names)
        needed = [VERBS[name] + 1 - ITEM_ACTIONS for name in verbs or ()]
        return replace(self, verbs=verbs, later_verbs=max([self.later_verbs, *needed]))

    @functools.cached_property
    def spec(self) -> Spec:
        shown = OBSERVATION | {"compact": {}, "keyboard": TERMINAL, "items": LONGER | ITEMS}[self.action_set]
        shown["vitals"] = (shown["vitals"][0][0] + 2 * self.later_verbs + len(self.features),), "uint8"
        names = tuple(feature.name for feature in self.features)
        spec = Spec(shown, len(Action), moves=tuple(range(8)), glyph_tables=_glyph_tables, features=names)
        if self.action_set == "keyboard":
            del shown["mask"]
            return replace(spec, actions=KEYBOARD_SIZE, moves=(0, 2, 4, 6, 1, 3, 5, 7))
        if self.action_set == "items":
            actions = ITEM_ACTIONS + self.later_verbs
            shown["mask"] = (actions,), "bool"
            return replace(spec, actions=actions, places=(PACK_PLACES, PILE_PLACES), later_actions=self.later_verbs)
        return spec

    def field_of(self, key: str) -> str:
        """Where a record holds this part of an observation."""
        return f"item_{key}" if self.action_set == "items" and key in LONGER else key

    def shown(self, records: np.ndarray) -> dict[str, np.ndarray]:
        """The observations [slot, ...], as views of the records."""
        parts = self.spec.observation.items()
        return {key: records[self.field_of(key)][:, : shape[0]].view(kind) for key, (shape, kind) in parts}
