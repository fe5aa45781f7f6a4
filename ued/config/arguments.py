"""A plug-in's config keys are the arguments of its constructor, checked against their annotations."""

import contextlib
import inspect
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ConfigDict, PydanticUserError, TypeAdapter, ValidationError

from ued.config.plugins import Kind
from ued.core import InputError
from ued.core.context import Context
from ued.core.errors import unknown

REQUIRED = inspect.Parameter.empty


def refuse_yes_or_no(key: str, value: Any, annotation: Any) -> None:
    """pydantic would take `true` for the number 1."""
    kind = typing.get_args(annotation)[0] if typing.get_origin(annotation) is typing.Annotated else annotation
    if isinstance(value, bool) and kind in (int, float):
        raise InputError(f"{key}={value}: input should be a number")


@dataclass(frozen=True)
class Arguments:
    parameters: dict[str, inspect.Parameter]
    takes_any: bool
    contexts: tuple[str, ...] = ()  # the arguments that are given the run's context, and are no keys

    def accepts(self, key: str) -> bool:
        return self.takes_any or key in self.parameters

    def check(self, given: Mapping[str, Any], section: str) -> dict[str, Any]:
        """The given keys, converted to their annotated types."""
        for key in given:
            if not self.accepts(key):
                raise unknown("key", f"{section}.{key}", [f"{section}.{name}" for name in self.parameters])
        for name, parameter in self.parameters.items():
            if parameter.default is REQUIRED and name not in given:
                raise InputError(f"{section}.{name} has no default, so it must be given")
        return {key: self._convert(key, value, section) for key, value in given.items()}

    def _convert(self, key: str, value: Any, section: str) -> Any:
        annotation = self.parameters[key].annotation if key in self.parameters else REQUIRED
        if annotation is REQUIRED or isinstance(annotation, str):
            return value
        refuse_yes_or_no(f"{section}.{key}", value, annotation)
        try:
            adapter = TypeAdapter(annotation, config=ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False))
            return adapter.validate_python(value)
        except PydanticUserError:
            return value  # an annotation that pydantic cannot check is the plug-in's own business
        except ValidationError as error:
            raise InputError(f"{section}.{key}={value!r}: {error.errors()[0]['msg'].lower()}") from None


def arguments_of(kind: Kind, factory: Any) -> Arguments:
    """A class that passes `**keys` on to its parent's constructor accepts the parent's keys too."""
    functions = [factory]
    if inspect.isclass(factory):
        functions = [vars(ancestor)["__init__"] for ancestor in factory.__mro__[:-1] if "__init__" in vars(ancestor)]
    if not functions and kind.given:
        raise InputError(f"the {kind.noun} {factory.__name__} needs __init__(self, {', '.join(kind.given)})")
    parameters: dict[str, inspect.Parameter] = {}
    takes_any = False
    for function in functions:
        own = list(inspect.signature(function).parameters.values())[inspect.isclass(factory) :]
        positional = [parameter for parameter in own if parameter.kind <= parameter.VAR_POSITIONAL]
        starred = any(parameter.kind == parameter.VAR_POSITIONAL for parameter in own)
        if function is functions[0] and len(positional) < len(kind.given) and not starred:
            name = getattr(factory, "__name__", factory)
            raise InputError(f"the {kind.noun} {name} must take ({', '.join(kind.given)}) before its own keys")
        hints = {}
        with contextlib.suppress(NameError, TypeError):
            hints = typing.get_type_hints(function, include_extras=True)
        for parameter in own:
            is_key = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
            if is_key and parameter not in positional[: len(kind.given)]:
                parameters.setdefault(parameter.name, parameter.replace(annotation=hints.get(parameter.name, REQUIRED)))
        takes_any = any(parameter.kind == parameter.VAR_KEYWORD for parameter in own)
        if not takes_any:
            break
    contexts = tuple(name for name, parameter in parameters.items() if _is_context(parameter.annotation))
    return Arguments({name: each for name, each in parameters.items() if name not in contexts}, takes_any, contexts)


def _is_context(annotation: Any) -> bool:
    return annotation is Context or typing.get_args(annotation) == (Context, type(None))
