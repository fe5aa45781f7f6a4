"""Builds the loop that a config describes. Each library of networks is imported only if the config uses it."""

from functools import partial
from typing import Any

from ued.config import Config
from ued.core import Teacher
from ued.core.chunks import ChunkShape, Weights
from ued.core.seeds import stream
from ued.core.world import Spec
from ued.io.resources import keep_freed_memory
from ued.rollouts.players import Player
from ued.rollouts.queued import QueuedSlots
from ued.rollouts.repeating import RepeatingSlots, kind_of
from ued.rollouts.scheduler import TaskScheduler
from ued.rollouts.sources import TeacherTasks
from ued.students.compiled.layout import SmallLayout
from ued.training.loop import TrainingLoop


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


def make_loop(config: Config, teacher: Teacher[Any], space: Any, initial: Weights | None = None) -> TrainingLoop:
    """`initial` are the weights that every student starts from."""
    keep_freed_memory()
    tasks = TeacherTasks(teacher, stream(config.seed, "seeds"), config.student.slots)
    return (_jax_loop if config.backend == "jax" else _torch_loop)(config, tasks, space, initial)


def _torch_loop(config: Config, tasks: TeacherTasks, space: Any, initial: Weights | None) -> TrainingLoop:
    from ued.students.torch.building import build_network, seeded
    from ued.students.torch.learner import TorchLearner
    from ued.students.torch.policy import TorchPolicy
    from ued.students.torch.ppo import Ppo, masked_for

    settings, device, recipe = config.student, pick_device(config), config.world_recipe(space)
    spec = recipe.spec()

    def make_student(index: int) -> Ppo:
        with seeded(rng := stream(config.seed, f"student {index}")):
            return Ppo(build_network(config.make_network, spec, initial), spec, settings, rng, device)

    def make_acting_network() -> Any:
        with seeded(stream(config.seed, "policy")):
            return masked_for(build_network(config.make_network, spec), settings)

    def make_policy(spec: Spec, slots: int) -> TorchPolicy:
        return TorchPolicy(make_acting_network, device)

    learner = TorchLearner(make_student)
    student, network = learner.students[0], config.make_network.settings
    fits_actors = network["name"] == "small" and device.type == "cpu" and settings.precision == "float32"
    make_layout = partial(SmallLayout.of, options=network, value_heads=student.masked.value_heads)
    player = Player(make_policy, make_layout=make_layout if fits_actors else None)
    shape = ChunkShape(settings.slots, settings.rollout, settings.sequence, student.keys)
    make_batch = partial(QueuedSlots, settings.slots, settings.rollout, settings.gamma, settings.gae_lambda)
    scheduler = TaskScheduler(tasks, make_batch)
    collector = player.open_collector(recipe, shape, config.workers, settings.groups)
    return TrainingLoop(tasks, scheduler, collector, learner, settings.lag)


def _jax_loop(config: Config, tasks: TeacherTasks, space: Any, initial: Weights | None) -> TrainingLoop:
    from ued.rollouts.scan import ScanCollector
    from ued.students.jax.learner import JaxLearner
    from ued.students.jax.model import Model
    from ued.students.jax.ppo import Ppo, Student

    settings, device, rules = config.student, pick_device(config), space.make_rules()
    model = Model(config.make_network, rules.spec)
    ppo, rng = Ppo(model, settings), stream(config.seed, "games")
    if initial:
        model.check_fit(initial)

    def make_student(index: int) -> Student:
        return ppo.new_student(dict(initial or model.initial_weights(stream(config.seed, f"student {index}"))))

    collector = ScanCollector(
        rules, model, ChunkShape(settings.slots, settings.rollout, settings.sequence), rng, device
    )
    make_batch = partial(RepeatingSlots, settings.slots, settings.gamma, settings.gae_lambda)
    scheduler = TaskScheduler(tasks, make_batch, kind_of)
    return TrainingLoop(tasks, scheduler, collector, JaxLearner(ppo, make_student, rng, device), lag=0)
