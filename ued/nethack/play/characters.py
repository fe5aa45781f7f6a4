"""Who the hero may be. NetHack silently changes an impossible character, so we refuse it first."""

from ued.core import InputError
from ued.core.errors import unknown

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
