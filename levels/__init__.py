"""Level spaces, one folder per domain. The table gives each its name in a config."""

SPACES = {
    "dungeon": "ued.levels.minihack.dungeon:Dungeon",
    "descent": "ued.levels.minihack.descent:Descent",
    "puzzles": "ued.levels.minihack.puzzles:Puzzles",
    "trials": "ued.levels.minihack.trials:Trials",
    "lava": "ued.levels.minihack.grids:Lava",
    "lava-grid": "ued.levels.minihack.grids:LavaGrid",
    "minihack-maze": "ued.levels.minihack.grids:Maze",
    "skills": "ued.levels.minihack.skills:Skills",
    "maze": "ued.levels.maze:Maze",
    "racing": "ued.levels.racing:Racing",
    "boxworld": "ued.levels.boxworld:BoxWorld",
    "nethack": "ued.levels.fullgame:NetHack",
    "files": "ued.levels.minihack.des:LevelFiles",
    "minihack-tasks": "ued.levels.minihack.tasks:MiniHackTasks",
    "mix": "ued.levels.mix:Mix",
    "gymnasium": "ued.levels.seeded:GymnasiumSeeds",
    "gymnax": "ued.levels.adapters:Gymnax",
    "jaxued": "ued.levels.adapters:JaxUed",
    "skirmish": "ued.levels.skirmish:Skirmish",
}
# By the "domain" of their JSON form.
LEVELS = {
    "maze": "ued.levels.maze:MazeLevel",
    "racing": "ued.levels.racing:Track",
    "boxworld": "ued.levels.boxworld:BoxLevel",
    "nethack": "ued.levels.fullgame:FullGame",
    "descent": "ued.levels.minihack.floors:DescentLevel",
    "puzzle": "ued.levels.minihack.puzzles:Puzzle",
    "exported": "ued.levels.minihack.des.exports:ExportedLevel",
    "exported-puzzle": "ued.levels.minihack.des.exports:ExportedPuzzle",
    "minihack-task": "ued.levels.minihack.task_level:TaskLevel",
    "skirmish": "ued.levels.skirmish:Battle",
    "parameters": "ued.levels.adapters:Parameters",
    "packed": "ued.levels.adapters:PackedLevel",
}
