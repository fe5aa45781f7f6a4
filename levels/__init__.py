"""Level spaces, one folder per domain. The table gives each its name in a config."""

SPACES = {
    "dungeon": "ued.levels.minihack.dungeon:Dungeon",
}
