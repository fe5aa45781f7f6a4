"""Level spaces. The tables give each its name in a config."""

from collections import ChainMap

# Each is a `ued.levels.domains.Domain`.
DOMAINS = {
    "racing": "ued.levels.racing:Racing",
    "maze": "ued.levels.maze:Maze",
    "boxworld": "ued.levels.boxworld:BoxWorld",
    "skirmish": "ued.levels.skirmish:Skirmish",
}
_OTHER_SPACES = {
    "dungeon": "ued.levels.minihack.dungeon:Dungeon",
    "descent": "ued.levels.minihack.descent:Descent",
    "expedition": "ued.levels.minihack.descent.expedition:Expedition",
    "puzzles": "ued.levels.minihack.puzzles:Puzzles",
    "trials": "ued.levels.minihack.trials:Trials",
    "lava": "ued.levels.minihack.grids:Lava",
    "lava-grid": "ued.levels.minihack.grids:LavaGrid",
    "minihack-maze": "ued.levels.minihack.grids:Maze",
    "skills": "ued.levels.minihack.skills:Skills",
    "nethack": "ued.levels.fullgame:NetHack",
    "files": "ued.levels.minihack.des:LevelFiles",
    "minihack-tasks": "ued.levels.minihack.tasks:MiniHackTasks",
    "mix": "ued.levels.mix:Mix",
    "gymnasium": "ued.levels.seeded:GymnasiumSeeds",
    "gymnax": "ued.levels.adapters:Gymnax",
    "jaxued": "ued.levels.adapters:JaxUed",
}
SPACES = ChainMap(DOMAINS, _OTHER_SPACES)
# The levels of those other spaces, by the "domain" of their JSON form.
LEVELS = {
    "nethack": "ued.levels.fullgame:FullGame",
    "descent": "ued.levels.minihack.floors:DescentLevel",
    "puzzle": "ued.levels.minihack.puzzles:Puzzle",
    "des": "ued.levels.minihack.des_level:DesLevel",
    "minihack-task": "ued.levels.minihack.des_level:DesLevel",
    "parameters": "ued.levels.adapters:Parameters",
    "packed": "ued.levels.adapters:PackedLevel",
}
