"""The options with which a game is started. NetHack silently changes an impossible character, so we refuse it first."""

import functools

from ued.core import InputError
from ued.core.errors import unknown
from ued.core.rule_versions import FIRST_RULES
from ued.nethack.start import Start

_ALIGNMENTS_OF_RACE = {"hum": "law neu cha", "elf": "cha", "dwa": "law", "gno": "neu", "orc": "cha"}
_ROLES = {  # races, alignments
    "archeologist": ("hum dwa gno", "law neu"),
    "barbarian": ("hum orc", "neu cha"),
    "caveman": ("hum dwa gno", "law neu"),
    "healer": ("hum gno", "neu"),
    "knight": ("hum", "law"),
    "monk": ("hum", "law neu cha"),
    "priest": ("hum elf", "law neu cha"),
    "ranger": ("hum elf gno orc", "neu cha"),
    "rogue": ("hum orc", "cha"),
    "samurai": ("hum", "law"),
    "tourist": ("hum", "neu"),
    "valkyrie": ("hum dwa", "law neu"),
    "wizard": ("hum elf gno orc", "neu cha"),
}
ROLES = tuple(_ROLES)
ALL_CHARACTERS = [
    f"{role[:3]}-{race}-{alignment}-{gender}"
    for role, (races, alignments) in _ROLES.items()
    for race in races.split()
    for alignment in alignments.split()
    if alignment in _ALIGNMENTS_OF_RACE[race]
    for gender in (["fem"] if role == "valkyrie" else ["fem", "mal"])
]
# Interface options only: none changes the rules. `pile_limit` describes a pile in a message, not a window.
OPTIONS = (
    "autopickup", "pickup_types:$", "pickup_burden:unencumbered", "pile_limit:2", "color", "time",
    "nobones", "nolegacy", "nocmdassist", "nosparkle", "disclose:yi", "runmode:teleport",
)  # fmt: skip
LEVEL_FILE = "mylevel.lev"


@functools.lru_cache(256)
def check_character(character: str) -> str:
    """Accepts "random", a role such as "monk", or role-race-alignment-gender as in "wiz-elf-cha-fem"."""
    name = character.strip().lower()
    if name in ("random", "@"):
        return "random"
    role, *rest = name.split("-")
    if not any(len(role) >= 3 and known.startswith(role) for known in _ROLES):
        raise unknown("role", role, [*_ROLES, "random"])
    traits = {role[:3], *(part[:3] for part in rest)}
    same_role = [known for known in ALL_CHARACTERS if known.startswith(role[:3])]
    if not rest:
        return role[:3]
    if exact := [known for known in same_role if set(known.split("-")) == traits]:
        return exact[0]
    raise InputError(f"NetHack has no character '{character}'. Choose from: {', '.join(same_role)}.")


def character_options(character: str) -> tuple[str, ...]:
    if "-" in character:
        return (f"name:Agent-{character}",)
    return (f"role:{character}", "race:random", "gender:random", "align:random", "name:Agent")


def options_for(start: Start, keyboard: bool = False) -> tuple[str, ...]:
    """The keyboard has NLE's own, so that its screen is that of NLE's recordings."""
    from nle.nethack import NETHACKOPTIONS

    interface = NETHACKOPTIONS if keyboard and start.rules > FIRST_RULES else OPTIONS
    if start.task:
        others = (option for option in interface if "pickup" not in option)
        interface = (*others, "autopickup" if start.task.autopickup else "!autopickup")
    pet = () if start.hero.pet else ("pettype:none",)
    return (*interface, *pet, *character_options(start.character))
