"""What compiled code needs to play one game. Unlike its record, this is private to the game's process."""

import numpy as np

from ued.nethack.record import HEIGHT, KEPT_MAPS, MAX_FLOORS, OBSERVATION, WIDTH

MAX_PROMPTS = 1000  # after one action
LINE = OBSERVATION["message"][0][0]

# In "exchange", NLE's `nle_obs` seen as ints.
KEY, DONE = 0, 1
# In "prompts", NLE's `misc`.
ASKS_CHOICE, ASKS_TEXT, WAITS = 0, 1, 2
GAME_OVER = 0  # in "program"
ON_STAIRS = 4  # in "internal", which decides endings and is never observed

CONTROLS = np.dtype(
    [
        # The binding.
        ("step_function", "int64"),
        ("ground_function", "int64"),  # of (x, y): the glyph of the ground
        ("supply_function", "int64"),  # of (x, y): whether a pile holds a supply
        ("context", "int64"),
        ("exchange", "int32", 64),
        ("prompts", "int32", 3),
        ("program", "int32", 6),
        ("internal", "int32", 9),
        ("letters", "uint8", OBSERVATION["inventory"][0]),
        # The game.
        ("keyboard", "bool"),
        ("mended", "bool"),  # it is not played by the first rules
        ("one_level", "bool"),
        ("max_steps", "int64"),
        ("goal_depth", "int64"),  # 0 for none
        ("depth", "int64"),  # as Python last saw it
        ("stuck", "bool"),
        ("unsettled", "bool"),  # it has written a file
        # What it pays; see `Reward`.
        *((f"{name}_reward", "float64") for name in ("goal", "wounds", "death", "scout", "step")),
        *((f"{name}_reward", "float64") for name in ("depth", "score", "gold", "experience")),
        # The player's memory of other floors.
        ("floors_left", "int32"),
        ("floor_numbers", "int32", MAX_FLOORS),
        ("floors", "uint8", (MAX_FLOORS, KEPT_MAPS, HEIGHT, WIDTH)),
        # The distinct messages of one action, joined by two spaces, and where each ends.
        ("messages", "int32"),
        ("message_ends", "int32", MAX_PROMPTS),
        ("transcript", "uint8", MAX_PROMPTS * (LINE + 2)),
    ],
    align=True,
)
