"""Every config key, with its type and range. docs/config.md describes them."""

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache, cached_property
from typing import Annotated, Any, Literal, Self, get_type_hints

from annotated_types import Ge, Le, Lt
from pydantic import ConfigDict, StringConstraints, TypeAdapter, ValidationError, with_config

from ued.benchmarks.suites import VALIDATION, built_in_name, check_suite
from ued.config.arguments import refuse_yes_or_no
from ued.config.components import Component, component, feature_named
from ued.config.plugins import FEATURE, NETWORK_KINDS, SPACE, TEACHER, describe
from ued.core import InputError
from ued.core.abilities import abilities_of
from ued.core.context import Context, offering
from ued.core.errors import unknown
from ued.core.ranges import MAX_GAMES, MAX_PROCESSES, Count, Whole
from ued.core.rounds import Budget
from ued.core.rule_versions import FIRST_RULES, LATEST_RULES, observation_under, under_rules
from ued.core.seeds import MAX_EPISODES, stream
from ued.io.paths import user_path
from ued.nethack.actions import ActionSet
from ued.nethack.goals import Reward
from ued.nethack.interface import Interface
from ued.nethack.play.calendars import check_calendar
from ued.students.headers import is_pretrained
from ued.students.settings import MAX_CHUNK, PpoSettings
from ued.worlds.recipe import WorldRecipe

_CONTROLS_AND_BREAKS = ("Cc", "Cs", "Zl", "Zp")  # Persian and emoji need joiners, which are not "printable"
_NOT_FOR_CLONING = ("bonus", "drift_penalty", "log_barrier")
_TORCH_ONLY = ("groups", "precision", "compile", "capture", *_NOT_FOR_CLONING)


@dataclass(frozen=True)
class StudentConfig(PpoSettings):
    backend: Literal["auto", "torch", "jax"] = "auto"
    network: Any = "small"
    network_options: dict[str, Any] = field(default_factory=dict)
    init: str | None = None  # a run folder or a student file, whose weights training starts from


@dataclass(frozen=True)
class EvalConfig:
    # Games per suite after training: by default the suite's own, and 0 skips all evaluation.
    episodes: Annotated[int, Ge(0), Le(MAX_EPISODES)] | None = None
    suites: list[str] = field(default_factory=lambda: ["nethack-val"])
    curve_suite: str = "nethack-val"
    curve_points: Whole = 4
    curve_episodes: Annotated[int, Ge(1), Le(MAX_EPISODES)] = 32
    random: bool = True  # also play the random agent on each suite, for comparison


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class Config:
    levels: dict[str, Any]
    teacher: dict[str, Any]
    version: Literal[1] = 1
    rules: Annotated[int, Ge(FIRST_RULES), Le(LATEST_RULES)] = LATEST_RULES
    label: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)] | None = None
    seed: Annotated[int, Ge(0), Lt(2**63)] = 0
    steps: Count = 1_000_000
    budget: Budget = "played"
    workers: Annotated[int, Ge(1), Le(MAX_PROCESSES)] = 2
    device: Annotated[str, StringConstraints(pattern=r"^(auto|cpu|cuda(:\d+)?)$")] = "auto"
    calendar: str = "plain"
    actions: ActionSet = "compact"
    verbs: list[str] | None = None  # of `actions=items`; by default the standard ones
    features: list[Any] = field(default_factory=list)  # more columns of the vitals, each a name or a function
    demonstrations: list[str] = field(default_factory=list)  # if any, they are cloned and no teacher is asked
    checkpoint_every: Count = 1_000_000
    snapshots: Whole = 5
    student: StudentConfig = StudentConfig()
    reward: Reward = Reward()
    eval: EvalConfig = EvalConfig()

    @classmethod
    def parse(cls, data: Mapping[str, Any]) -> Self:
        """Refuses anything wrong by its key, before any work starts."""
        _check_keys(cls, data, "")
        try:
            config = _validator(cls).validate_python(data)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{'.'.join(map(str, first['loc']))}={first['input']!r}: {first['msg'].lower()}") from None
        config._check_student()
        if config.label and any(unicodedata.category(letter) in _CONTROLS_AND_BREAKS for letter in config.label):
            raise InputError(f"label={config.label!r}: it must be one line of text")
        check_calendar(config.calendar)
        config.world_recipe(None)
        for suite in (*config.eval.suites, config.eval.curve_suite):
            check_suite(suite)
        if (name := built_in_name(config.eval.curve_suite)) and not name.endswith(VALIDATION):
            raise InputError(f"eval.curve_suite={name} is a test suite. For curves during training use {name}-val.")
        if name == f"seen{VALIDATION}":
            raise InputError("eval.curve_suite cannot be 'seen', whose levels exist only after training")
        config.resolved()
        return config

    def _check_student(self) -> None:
        student = self.student
        if student.rollout % student.sequence and not self.demonstrations:
            raise InputError("student.rollout must be a multiple of student.sequence")
        if student.slots > MAX_GAMES and abilities_of(self.make_space.target).plays_games:
            raise InputError(f"student.slots={student.slots:,}: the limit is {MAX_GAMES:,} games of NetHack at once")
        if (rows := student.slots * student.rollout) > MAX_CHUNK:
            raise InputError(f"student.slots × student.rollout is {rows:,}, and the limit is {MAX_CHUNK:,}")
        if student.groups > student.slots:
            raise InputError(f"student.groups={student.groups} is more than student.slots={student.slots}")
        if student.drift_penalty and not student.init:
            raise InputError("student.drift_penalty needs student.init, the student not to drift from")
        changed = [key for key in _TORCH_ONLY if getattr(student, key) != getattr(StudentConfig, key)]
        if self.backend == "jax" and (changed or self.demonstrations):
            raise InputError(f"{f'student.{changed[0]}' if changed else 'imitation'} needs student.backend=torch")
        if self.demonstrations and (idle := [key for key in changed if key in _NOT_FOR_CLONING]):
            raise InputError(f"student.{idle[0]} has no effect on imitation. Give it to the run that fine-tunes.")

    @cached_property
    def make_space(self) -> Component:
        with under_rules(self.rules):
            return component(SPACE, self.levels, "levels")

    @cached_property
    def make_teacher(self) -> Component:
        with under_rules(self.rules):
            return component(TEACHER, self.teacher, "teacher")

    def teacher_for(self, space: Any, context: Context, seed: int) -> Any:
        with offering(context), under_rules(self.rules):
            return self.make_teacher(space, stream(seed, "teacher"))

    @cached_property
    def backend(self) -> str:
        compiled = abilities_of(self.make_space.target).make_rules is not None
        if self.student.backend == "jax" and not compiled:
            raise InputError("student.backend=jax needs a compiled world, such as maze, gymnax or skirmish")
        return "jax" if compiled and self.student.backend != "torch" else "torch"

    @cached_property
    def make_network(self) -> Component:
        section = self.student.network_options | {"name": self.student.network}
        return component(NETWORK_KINDS[self.backend], section, "student.network_options")

    @cached_property
    def interface(self) -> Interface:
        features = tuple(map(feature_named, self.features))
        return Interface(self.actions, None, observation_under(self.rules), features).with_verbs(self.verbs)

    def world_recipe(self, space: Any) -> WorldRecipe:
        return WorldRecipe(space, self.interface, self.reward, self.calendar, self.rules)

    def resolved(self) -> dict[str, Any]:
        """Plain data with every default written out, as config.yaml holds it."""
        data = {key.name: getattr(self, key.name) for key in fields(self)}
        data = {key: dict(vars(value)) if is_dataclass(value) else value for key, value in data.items()}
        data |= {"levels": self.make_space.settings, "teacher": self.make_teacher.settings}  # before torch is imported
        data["eval"]["suites"] = [_settled(suite) for suite in self.eval.suites]
        data["eval"]["curve_suite"] = _settled(self.eval.curve_suite)
        data["features"] = [describe(FEATURE, feature) for feature in self.features]
        data["demonstrations"] = list(map(_absolute, self.demonstrations))
        data["student"]["init"] = self.student.init and _absolute(self.student.init)
        network = dict(self.make_network.settings)
        data["student"] |= {"network": network.pop("name"), "network_options": network}
        return data


_validator: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)
_hints_of = cache(get_type_hints)


def _settled(suite: str) -> str:
    return built_in_name(suite) or _absolute(suite)


def _absolute(path: str) -> str:
    return path if is_pretrained(path) else str(user_path(path).absolute())


def _all_keys(section: Any, prefix: str) -> list[str]:
    keys = []
    for name, kind in _hints_of(section).items():
        keys += [prefix + name, *(_all_keys(kind, f"{prefix}{name}.") if is_dataclass(kind) else ())]
    return keys


def _check_keys(section: Any, data: Mapping[str, Any], prefix: str) -> None:
    kinds = _hints_of(section)
    for key, value in data.items():
        if key not in kinds:
            everywhere = _all_keys(Config, "")
            elsewhere = [path for path in everywhere if path.endswith(f".{key}")]
            if elsewhere:
                raise InputError(f"unknown key '{prefix}{key}'. Did you mean '{elsewhere[0]}'?")
            raise unknown("key", f"{prefix}{key}", _all_keys(section, prefix))
        refuse_yes_or_no(f"{prefix}{key}", value, kinds[key])
        if is_dataclass(kinds[key]) and isinstance(value, Mapping):
            _check_keys(kinds[key], value, f"{prefix}{key}.")
