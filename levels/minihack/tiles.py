"""The characters of a map."""

STONE, WALL, FLOOR, CORRIDOR, HIDDEN_PASSAGE, LAVA, WATER, BARS = " -.#HL}F"
DOORWAY, OPEN_DOOR, CLOSED_DOOR, LOCKED_DOOR, HIDDEN_DOOR = DOORS = ":'+=S"
WALKABLE = FLOOR + CORRIDOR + HIDDEN_PASSAGE + DOORS
TILES = frozenset(WALKABLE + STONE + WALL + LAVA + WATER + BARS)

Cell = tuple[int, int]  # (x, y), the same on the map and in the observation
