"""discoveries.json: what a teacher found, with a game of each. And the report's table of it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ued.analysis.reporting.showcase import film
from ued.core.recipes import Discovery, family_of, variant_of
from ued.core.seeds import stream
from ued.io.atomic import write_atomically
from ued.io.formats import versioned
from ued.rollouts.players import Player
from ued.runs.folder import Run
from ued.worlds.recipe import WorldRecipe

_MOST_REPLAYS = 100
_MOST_COLUMNS = 12  # with more families, as sets of hints are, the table is turned


def write_discoveries(
    run: Run, discoveries: Sequence[Discovery], player: Player, recipe: WorldRecipe, seed: int
) -> None:
    """Each that was mastered is played once more, on its highest rung."""
    rng = stream(seed, "discoveries")
    mastered = [each for each in discoveries if each.highest_rung is not None]
    shown = sorted(mastered, key=lambda each: -each.steps)[:_MOST_REPLAYS]
    levels = [recipe.space.build(each.recipe, each.highest_rung, rng) for each in shown]
    films = dict(zip((each.recipe for each in shown), film(player, recipe, levels, rng), strict=True))
    entries = [
        {
            "family": str(family_of(each.recipe) or "all"),
            "variant": None if each.is_whole_family else str(variant_of(each.recipe)),
            "found_at": each.found_at,
            "highest_rung": each.highest_rung,
            "mastered_at": list(each.mastered_at),
            "solve_rates": list(each.solve_rates),
            "steps": each.steps,
            "late_steps": each.late_steps,
            "replay": replay._asdict() if (replay := films.get(each.recipe)) else None,
        }
        for each in discoveries
    ]
    write_atomically(run.discoveries_file, json.dumps(versioned("discoveries", {"discoveries": entries})))


def discovery_table(discoveries: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """A column for each family. Variants that went furthest come first, and the rest of each family last."""
    rows: dict[str | None, dict[str, Mapping[str, Any]]] = {}
    if len({each["family"] for each in discoveries}) > max(
        _MOST_COLUMNS, len({each["variant"] for each in discoveries})
    ):
        discoveries = [
            {**each, "family": each["variant"] or "any other", "variant": each["family"]} for each in discoveries
        ]
    for each in discoveries:
        rows.setdefault(each["variant"], {})[each["family"]] = each

    def rungs_climbed(variant: str | None) -> int:
        return sum(each["highest_rung"] + 1 for each in rows[variant].values() if each["highest_rung"] is not None)

    order = sorted(rows, key=lambda variant: (variant is None, -rungs_climbed(variant)))
    families = sorted({each["family"] for each in discoveries})
    replays = [rows[variant][family] for family in families for variant in order if family in rows[variant]]
    return {
        "families": families,
        "rows": {variant: rows[variant] for variant in order},
        "replays": [each for each in replays if each["replay"]],
    }
