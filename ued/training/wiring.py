"""Builds the loop that a config describes. Each library of networks is imported only if the config uses it."""

import sys
from dataclasses import replace
from functools import partial
from typing import Any

from ued.config import Config
from ued.config.components import component
from ued.config.plugins import NETWORK
from ued.core import Teacher
from ued.core.chunks import ChunkShape, Collector, Weights
from ued.core.context import Context
from ued.core.seeds import stream
from ued.core.unbuilt import defer_building
from ued.core.world import Spec
from ued.io.resources import keep_freed_memory
from ued.rollouts.actor.collector import ActorCollector, ServedCollector
from ued.rollouts.actor.server import ServedPolicy
from ued.rollouts.actor.shared import MAX_GROUPS, NamedLayout
from ued.rollouts.first_values import FirstValues
from ued.rollouts.players import Player
from ued.rollouts.queued import QueuedSlots
from ued.rollouts.repeating import RepeatingSlots, kind_of
from ued.rollouts.scheduler import TaskScheduler
from ued.rollouts.sources import TeacherTasks
from ued.students.settings import PpoSettings
from ued.training.loop import TrainingLoop
from ued.worlds.recipe import WorldRecipe

_LATE_RULES = 3  # under earlier ones a run is repeated exactly, so its levels are built and asked for at once
_SLOW_PATH = (
    "The network {} runs in torch, which on a CPU takes about twice as long. "
    'Only a list of layers in float32 takes the fast path: see "Your own layer" in docs/student.md.'
)


def pick_device(config: Config) -> Any:
    if config.backend == "jax":
        from ued.students.jax import model

        return model.pick_device(config.device)
    from ued.students.torch import devices

    return devices.pick_device(config.device)


def name_device(config: Config) -> str:
    device = pick_device(config)
    if config.backend == "jax":
        return str(device.device_kind)
    import torch

    return torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu"


def make_loop(
    config: Config, teacher: Teacher[Any], space: Any, initial: Weights | None = None, context: Context | None = None
) -> TrainingLoop:
    """`initial` are the weights that every student starts from. `context` is the teacher's."""
    keep_freed_memory()
    if config.rules >= _LATE_RULES and teacher is not config.make_teacher.target:
        defer_building(teacher, space)
    tasks = TeacherTasks(teacher, stream(config.seed, "seeds"), config.student.slots)
    loop = (_jax_loop if config.backend == "jax" else _torch_loop)(config, tasks, space, initial)
    loop.inform(context or Context(config.steps), FirstValues(config.world_recipe(space), loop.learner))
    return loop


def _torch_loop(config: Config, tasks: TeacherTasks, space: Any, initial: Weights | None) -> TrainingLoop:
    from ued.students.torch.building import build_network, seeded
    from ued.students.torch.learner import TorchLearner
    from ued.students.torch.ppo import Ppo

    settings, device, recipe = config.student, pick_device(config), config.world_recipe(space)
    spec = recipe.spec()
    if settings.capture is None:
        is_built_in = NETWORK.built_in_name(config.make_network.settings["name"]) is not None
        settings = replace(settings, capture=is_built_in and device.type == "cuda")

    def make_student(index: int) -> Ppo:
        with seeded(rng := stream(config.seed, f"student {index}")):
            return Ppo(build_network(config.make_network, spec, initial), spec, settings, rng, device)

    learner = TorchLearner(make_student)
    make_batch = partial(
        QueuedSlots,
        settings.slots,
        settings.rollout,
        settings.gamma,
        settings.gae_lambda,
        asks_late=config.rules >= _LATE_RULES,
    )
    collector = _torch_collector(config, recipe, spec, learner.students[0])
    return TrainingLoop(tasks, TaskScheduler(tasks, make_batch), collector, learner, settings.lag, config.budget)


def _torch_collector(config: Config, recipe: WorldRecipe, spec: Spec, student: Any) -> Collector:
    from ued.students.torch.building import acting_policy

    settings, network, device = student.settings, config.make_network.settings, student.device
    shape = ChunkShape(settings.slots, settings.rollout, settings.sequence, student.keys)
    heads = student.masked.value_heads
    if recipe.abilities.plays_games and student.stack:
        return ActorCollector(recipe, student.stack.for_actors(heads), shape, config.workers)
    if recipe.abilities.plays_games and device.type == "cpu":
        print(_SLOW_PATH.format(type(student.network).__name__), file=sys.stderr)
    if recipe.abilities.plays_games and settings.lag and settings.groups <= MAX_GROUPS and _loads_elsewhere(config):
        layout = NamedLayout.of(student.masked.copy_weights(), student.network.memory_size, heads)
        own = replace(settings, network=None, network_options={})
        make_policy = partial(_served_policy, network, spec, own, str(device))
        return ServedCollector(recipe, layout, shape, config.workers, settings.groups, make_policy)
    player = Player(lambda *_: acting_policy(config.make_network, spec, settings, device))
    return player.open_collector(recipe, shape, config.workers, settings.groups)


def _loads_elsewhere(config: Config) -> bool:
    """Whether another process can build the network from its section of the config."""
    return isinstance(config.student.network, str) and "<object" not in str(config.make_network.settings)


def _served_policy(network: dict[str, Any], spec: Spec, settings: PpoSettings, device: str) -> ServedPolicy:
    """Called in the server."""
    from ued.students.torch import building, devices

    make_network = component(NETWORK, network, "student.network_options")
    return building.acting_policy(make_network, spec, settings, devices.pick_device(device))


def _jax_loop(config: Config, tasks: TeacherTasks, space: Any, initial: Weights | None) -> TrainingLoop:
    import jax

    from ued.rollouts.scan import ScanCollector
    from ued.students.jax.learner import JaxLearner
    from ued.students.jax.model import Model
    from ued.students.jax.ppo import Ppo, Student
    from ued.worlds.compiled import playable

    settings, device, rules = config.student, pick_device(config), playable(space.make_rules())
    with jax.default_device(device):
        model = Model(config.make_network, rules.spec)
    ppo, rng = Ppo(model, settings), stream(config.seed, "games")
    if initial:
        model.check_fit(initial)

    def make_student(index: int) -> Student:
        with jax.default_device(device):
            return ppo.new_student(dict(initial or model.initial_weights(stream(config.seed, f"student {index}"))))

    collector = ScanCollector(
        rules, model, ChunkShape(settings.slots, settings.rollout, settings.sequence), rng, device
    )
    make_batch = partial(RepeatingSlots, settings.slots, settings.gamma, settings.gae_lambda)
    scheduler = TaskScheduler(tasks, make_batch, kind_of)
    learner = JaxLearner(ppo, make_student, rng, device)
    return TrainingLoop(tasks, scheduler, collector, learner, lag=0, budget=config.budget)
