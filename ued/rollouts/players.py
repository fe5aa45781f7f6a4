"""An agent with fixed weights, and the collector that suits it."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from ued.core.chunks import ChunkShape, Collector, Weights
from ued.core.policies import MakePolicy
from ued.core.world import Spec
from ued.rollouts.actor.collector import ActorCollector
from ued.rollouts.actor.shared import Layout
from ued.rollouts.stepping import SteppingCollector
from ued.workers.supervisor import groups_of
from ued.worlds.recipe import WorldRecipe


@dataclass(frozen=True)
class Player:
    make_policy: MakePolicy
    weights: Sequence[Weights] = ()  # in training, each chunk brings its own
    make_layout: Callable[[Spec], Layout | None] = lambda spec: None  # that of a network which actors can run

    def open_collector(self, recipe: WorldRecipe, shape: ChunkShape, workers: int, shards: int = 1) -> Collector:
        """Actors where they can play, and else `shards` worlds that are stepped from this process."""
        if recipe.abilities.plays_games and (layout := self.make_layout(recipe.spec())):
            return ActorCollector(recipe, layout, shape, workers)
        with ExitStack() as stack:
            worlds = []
            for share in groups_of(shape.slots, shards):
                worlds.append(recipe.open(len(share), workers))
                stack.callback(worlds[-1].close)
            collector = SteppingCollector(worlds, self.make_policy, shape)
            stack.pop_all()
            return collector
