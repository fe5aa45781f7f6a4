"""Numbers that describe how hard a level is, for logs and reports. No teacher reads them."""

from ued.levels.minihack.bestiary import all_species
from ued.levels.minihack.level import MONSTER, TRAP, GridLevel
from ued.levels.minihack.tiles import HIDDEN_DOOR, HIDDEN_PASSAGE, LAVA


def measure(level: GridLevel) -> dict[str, float]:
    """`danger` adds NetHack's difficulty of each monster, and one for each trap and each cell of lava."""
    species, tiles = all_species(), "".join(level.rows)
    monsters = [species.get(thing.name) for thing in level.things if thing.kind == MONSTER]
    hazards = sum(thing.kind == TRAP for thing in level.things) + tiles.count(LAVA)
    path = {} if level.path_length is None else {"path_length": level.path_length}
    return path | {
        "solvable": level.path_length is not None,
        "rooms": len(level.rooms),
        "danger": sum(monster.difficulty for monster in monsters if monster) + hazards,
        "hidden": tiles.count(HIDDEN_DOOR) + tiles.count(HIDDEN_PASSAGE),
    }
