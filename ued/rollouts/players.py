"""An agent with fixed weights, and the collector that suits it."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from ued.core.chunks import ChunkShape, Collector, Weights
from ued.core.policies import MakePolicy
from ued.core.world import Spec
from ued.levels.worlds import WorldRecipe
from ued.nethack.pool.process import groups_of
from ued.nethack.record import SPECS
from ued.rollouts.actor.collector import ActorCollector
from ued.rollouts.stepping import SteppingCollector
from ued.students.compiled.layout import SmallLayout


@dataclass(frozen=True)
class Player:
    make_policy: MakePolicy
    weights: Sequence[Weights] = ()  # in training, each chunk brings its own
    make_layout: Callable[[Spec], SmallLayout] | None = None  # if it is the small network on a CPU

    def open_collector(self, recipe: WorldRecipe, shape: ChunkShape, workers: int, shards: int = 1) -> Collector:
        """Actors where they can play, and else `shards` worlds that are stepped from this process."""
        if self.make_layout and recipe.abilities.plays_games:
            return ActorCollector(recipe, self.make_layout(SPECS[recipe.action_set]), shape, workers)
        with ExitStack() as stack:
            worlds = []
            for share in groups_of(shape.slots, shards):
                worlds.append(recipe.open(len(share), workers))
                stack.callback(worlds[-1].close)
            collector = SteppingCollector(worlds, self.make_policy, shape)
            stack.pop_all()
            return collector
