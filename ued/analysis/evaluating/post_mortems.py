"""Groups a suite's deaths into a few kinds, by depth, with what the heroes carried and never used."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ued.nethack.endings import IN_USE
from ued.nethack.objects import item_kinds

MELEE, HUNGER = "melee", "hunger"
# The first that NetHack's name of the killer matches. Any other name is a monster's.
_KINDS = {
    "the level's own rules": r"^(ran out of time|failed the task|left the level|entered explore mode)$",
    HUNGER: r"^(starvation|exhaustion)$",
    "the hero's own doing": (
        r"corpse|cadaver|glob|rotten|tasting|touching|kicking|bumping|self|\bown |chok|wrath|contaminated|genocid"
        r"|scroll of|mildly|unrefrigerated|iron ball|^(couatl|Aleax|Angel|ki-rin|Archon|\w+ elemental) of "
    ),
    "the watch and shopkeepers": r"shopkeeper|watchman|watch captain|\bguard$|Kop|priest(ess)? of",
    "traps and terrain": (
        r"lava|pool|moat|^water$|\bpit$|spikes|\btrap$|land mine|falling|tumbling|boulder$|^little dart$|^arrow$"
        r"|tower of flame|needle|system shock|gas cloud|magical explosion|electric shock|^explosion$"
    ),
    "missiles and wands": r"^an? |^wand$|magic missile|bolt of|\bray$|blast of|potion|venom$",
}
_DEPTHS = ((1, 3), (4, 6), (7, 9), (10, 99))
_USABLE = '/!?="('  # classes of item that might have saved a life
_FAINT = ("fainting", "fainted", "starved")
_ITEMS_SHOWN = 3


def kind_of_death(cause: str, hunger: str = "") -> str:
    """A monster that kills a fainting hero counts as hunger."""
    kind = next((kind for kind, pattern in _KINDS.items() if re.search(pattern, cause)), MELEE)
    return HUNGER if kind == MELEE and hunger in _FAINT else kind


def _unused(game: Mapping[str, Any], kind: str) -> set[str]:
    names = (name.lstrip("0123456789 ") for name in game.get("pack", ()) if not name.endswith(IN_USE))
    classes = "%" if kind == HUNGER else _USABLE
    return {name for name in names if name in item_kinds() and item_kinds()[name].symbol in classes}


def _depth_of(game: Mapping[str, Any]) -> int:
    """Games that earlier releases stored have only the deepest."""
    return int(game["status"]["depth"] if "status" in game else game["depth"])


def post_mortem(games: Sequence[Mapping[str, Any]]) -> list[list[str]]:
    """A table with its header, or nothing if no game names a killer. Shares are of all games."""
    deaths: dict[str, list[Mapping[str, Any]]] = {}
    for game in games:
        if game.get("cause") and ("status" in game or "depth" in game):
            deaths.setdefault(kind_of_death(game["cause"], game.get("status", {}).get("hunger", "")), []).append(game)
    if not deaths:
        return []
    deepest = max(_depth_of(game) for own in deaths.values() for game in own)
    bands = [(low, high) for low, high in _DEPTHS if low <= deepest > 1]
    titles = [f"at {low}+" if high == _DEPTHS[-1][1] else f"at {low}-{high}" for low, high in bands]
    rows = [["kind of death", "games", *titles, "most often", "carried unused, by share of these deaths"]]
    for kind, own in sorted(deaths.items(), key=lambda each: -len(each[1])):
        by_depth = [sum(low <= _depth_of(game) <= high for game in own) for low, high in bands]
        killer = Counter(game["cause"] for game in own).most_common(1)[0][0]
        unused = Counter(name for game in own for name in sorted(_unused(game, kind))).most_common(_ITEMS_SHOWN)
        shares = [f"{count / len(games):.0%}" for count in (len(own), *by_depth)]
        rows.append([kind, *shares, killer, ", ".join(f"{name} {count / len(own):.0%}" for name, count in unused)])
    return rows
