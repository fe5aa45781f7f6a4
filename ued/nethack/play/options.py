"""The options with which every game is started."""

from ued.core.rule_versions import FIRST_RULES
from ued.nethack.play.characters import character_options
from ued.nethack.start import Start

# Interface options only: none changes the rules. `pile_limit` describes a pile in a message, not a window.
OPTIONS = (
    "autopickup", "pickup_types:$", "pickup_burden:unencumbered", "pile_limit:2", "color", "time",
    "nobones", "nolegacy", "nocmdassist", "nosparkle", "disclose:yi", "runmode:teleport",
)  # fmt: skip
LEVEL_FILE = "mylevel.lev"


def options_for(start: Start, keyboard: bool = False) -> tuple[str, ...]:
    """The keyboard has NLE's own, so that its screen is that of NLE's recordings."""
    from nle.nethack import NETHACKOPTIONS

    interface = NETHACKOPTIONS if keyboard and start.rules > FIRST_RULES else OPTIONS
    if start.task:
        others = (option for option in interface if "pickup" not in option)
        interface = (*others, "autopickup" if start.task.autopickup else "!autopickup")
    pet = () if start.hero.pet else ("pettype:none",)
    return (*interface, *pet, *character_options(start.character))
