"""What kind of value is this? The one place where the objects in a user's teacher are probed."""

import copy
import dataclasses
import functools
import inspect
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from types import SimpleNamespace
from typing import Any

from ued.core.context import Context

SEQUENCES = {kind.__name__: kind for kind in (list, tuple, set, frozenset, deque)}
MAPPINGS = {kind.__name__: kind for kind in (dict, OrderedDict, Counter, defaultdict)}
FACTORIES = {kind.__name__: kind for kind in (int, float, list, dict, set, deque, Counter)}  # of a defaultdict


def _has(value: Any, *members: str) -> bool:
    return all(hasattr(value, member) for member in members)


def is_code(value: Any) -> bool:
    """Or, like code, something that `__init__` brings back."""
    is_callable = inspect.isroutine(value) or inspect.isclass(value) or isinstance(value, functools.partial)
    return is_callable or inspect.ismodule(value) or isinstance(value, Context) or _has(value, "sample", "mutate")


class Constant:
    """Stands for a function that `is_constant`, once it has been loaded."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __call__(self) -> Any:
        return copy.deepcopy(self._value)


def is_constant(function: Any) -> bool:
    """Whether it reads nothing, as `lambda: [0, 0]` does, so that what it returns says all about it."""
    if isinstance(function, Constant):
        return True
    return inspect.isfunction(function) and not (function.__closure__ or function.__code__.co_names)


def is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def is_named_tuple(value: Any) -> bool:
    return isinstance(value, tuple) and _has(value, "_fields")


def has_json_form(kind: type) -> bool:
    return _has(kind, "to_json", "from_json")


def has_state_dict(value: Any) -> bool:
    return _has(value, "state_dict", "load_state_dict")


def is_frozen(kind: type) -> bool:
    return dataclasses.is_dataclass(kind) and kind.__dataclass_params__.frozen  # type: ignore[attr-defined]


def is_ordinary(kind: type) -> bool:
    """Whether instances are nothing more than their attributes."""
    from_python = kind.__module__.partition(".")[0] in sys.stdlib_module_names - {"__main__"}
    built_on_c = any(base.__module__ == "builtins" for base in kind.__mro__[:-1])
    return kind is SimpleNamespace or not (from_python or built_on_c or _has(kind, "__del__"))


def import_path(thing: Any) -> str:
    return f"{getattr(thing, '__module__', '')}:{getattr(thing, '__qualname__', '')}"


def attributes_of(value: Any) -> dict[str, Any]:
    """Of a frozen dataclass only the fields, since anything else is a cache."""
    if is_frozen(type(value)):
        names = [field.name for field in dataclasses.fields(value)]
        return {name: getattr(value, name) for name in names}
    slots = [name for base in type(value).__mro__ for name in vars(base).get("__slots__", ()) if _has(value, name)]
    return getattr(value, "__dict__", {}) | {name: getattr(value, name) for name in slots if not name.startswith("__")}
