"""What compiled code needs to play one game. Unlike its record, this is private to the game's process."""

import numpy as np

from ued.nethack.columns import CHANNELS
from ued.nethack.goals import LONGEST_PHRASE, MOST_EVENTS, MOST_PHRASES
from ued.nethack.record import HEIGHT, KEPT_MAPS, MAX_FEATURES, MAX_FLOORS, OBSERVATION, WIDTH
from ued.nethack.verbs import PLACES

MAX_PROMPTS = 1000  # after one action
LINE = OBSERVATION["message"][0][0]

# In "exchange", NLE's `nle_obs` seen as ints.
KEY, DONE = 0, 1
# In "prompts", NLE's `misc`.
ASKS_CHOICE, ASKS_TEXT, WAITS = 0, 1, 2
GAME_OVER = 0  # in "program"
ON_STAIRS = 4  # in "internal", which decides endings and is never observed
CHOOSE, PLAY, DESCRIBE = range(3)  # in "items_job"
UNCHOSEN = -1
KEPT_KEYS = 64
GROUNDS = 42  # kinds, whose glyphs begin with the blank one

_ITEMS = [
    # The binding, which only `actions=items` fills in.
    ("items_function", "int64"),
    ("items_job", "int64"),
    *((f"{name}_address", "int64") for name in ("record", "own", "level", "pack", "kinds", "hero", "interface")),
    ("shop_function", "int64"),
    ("engraving_function", "int64"),
    # The command so far, and how far its prompts have come.
    ("verb", "int64"),
    ("place", "int64"),
    ("direction", "int64"),
    ("wanted_thing", "int64"),  # the address of what is being picked up
    ("offers", "int64"),
    ("item_is_named", "bool"),
    # Sets of verbs, with a bit for each.
    ("allowed_verbs", "int64"),
    ("futile_verbs", "int64"),
    ("uses", "int64", PLACES),
    ("futile_uses", "int64", PLACES),
    ("things", "int64", PLACES),  # their addresses
    ("equipped", "int64", 8),  # the place of what is on each part of the body
    # The player's memory of this floor.
    ("floor", "int64"),
    ("arrived_at", "int64"),
    ("kills_seen", "int64"),
    ("kills", "int64", (8, 4)),  # the latest: x, y, species and turn
    ("inspected", "int16", (HEIGHT, WIDTH)),  # the glyph of each pile as the hero left it
    ("radar", "float32", (8, CHANNELS)),
    ("nearest", "float32", (CHANNELS, 3)),
]

_TASK = [
    # See `Goal`. Group g has the events from group_ends[g] to group_ends[g + 1], and an event its phrases likewise.
    ("as_stock", "bool"),
    ("puzzle", "int64"),
    ("stairs_pay", "float64"),
    ("boulder_pay", "float64"),
    ("loss_pay", "float64"),
    ("has_deadline", "bool"),
    ("groups", "int64"),
    ("group_ends", "int64", MOST_EVENTS + 1),
    ("phrase_ends", "int64", MOST_EVENTS + 1),
    ("phrases", "uint8", (MOST_PHRASES, LONGEST_PHRASE + 1)),
    ("event_position", "int64", (MOST_EVENTS, 2)),
    ("event_grounds", "uint8", (MOST_EVENTS, GROUNDS)),
    ("event_key", "int64", MOST_EVENTS),
    ("event_pay", "float64", MOST_EVENTS),
    *((name, "uint8", MOST_EVENTS) for name in ("repeatable", "required", "sufficient")),
    *((name, "uint8", MOST_EVENTS) for name in ("in_order", "group_required", "group_sufficient")),
    # How far the game has come.
    ("achieved", "uint8", MOST_EVENTS),
    ("fountains", "uint8", (HEIGHT, WIDTH)),
    ("unfilled", "int64"),
    ("failed", "bool"),
    ("is_late", "bool"),
    # The present action.
    ("earned", "float64"),
    ("ground_before", "int64"),
    ("first_press", "int64"),
]

CONTROLS = np.dtype(
    [
        # The binding.
        ("step_function", "int64"),
        ("ground_function", "int64"),  # of (x, y): the glyph of the ground
        ("supply_function", "int64"),  # of (x, y): whether a pile holds a supply
        ("movement_address", "int64"),  # of the hero's movement points
        ("context", "int64"),
        ("exchange", "int32", 64),
        ("prompts", "int32", 3),
        ("program", "int32", 6),
        ("internal", "int32", 9),
        ("letters", "uint8", OBSERVATION["inventory"][0]),
        ("presses", "int64"),
        ("pressed", "uint8", KEPT_KEYS),  # the latest keys, in a ring
        # The game.
        ("keyboard", "bool"),
        ("later_verbs", "int64"),
        ("features", "int64"),
        ("feature_functions", "int64", MAX_FEATURES),  # of a record
        ("first_feature", "int64"),  # their column of the vitals
        ("failed_feature", "int64"),  # counted from 1
        ("rules", "int64"),  # their version
        ("observation", "int64"),  # its version
        ("one_level", "bool"),
        ("is_task", "bool"),
        ("max_steps", "int64"),
        ("goal_depth", "int64"),  # 0 for none
        ("depth", "int64"),  # as Python last saw it
        ("movement", "int64"),  # the hero's points before this action
        ("stuck", "bool"),
        ("unsettled", "bool"),  # it has written a file
        # What it pays; see `Reward`.
        *((f"{name}_reward", "float64") for name in ("goal", "wounds", "death", "scout", "step")),
        *((f"{name}_reward", "float64") for name in ("depth", "score", "gold", "experience", "armour")),
        *_ITEMS,
        *_TASK,
        # The player's memory of other floors.
        ("floors_left", "int32"),
        ("switch", "int64", 3),
        ("floor_numbers", "int32", MAX_FLOORS),
        ("floors", "uint8", (MAX_FLOORS, KEPT_MAPS, HEIGHT, WIDTH)),
        # The distinct messages of one action, joined by two spaces, and where each ends.
        ("messages", "int32"),
        ("last_line_start", "int64"),
        ("last_line_length", "int64"),
        ("message_ends", "int32", MAX_PROMPTS),
        ("transcript", "uint8", MAX_PROMPTS * (LINE + 2)),
    ],
    align=True,
)
