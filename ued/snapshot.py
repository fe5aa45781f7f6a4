"""Saves any teacher's state as JSON and arrays, with no pickle and no help from the teacher.

Loading pours the state into a freshly built teacher. Code is never stored: functions, classes and level spaces
are taken from the fresh one, and an object is only ever rebuilt from a class that the program already has.
"""

import dataclasses
import enum
import functools
import importlib
import inspect
import random
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from pathlib import Path, PurePath
from types import SimpleNamespace
from typing import Any

import numpy as np

from ued.core import InputError

_SEQUENCES = {kind.__name__: kind for kind in (list, tuple, set, frozenset, deque)}
_MAPPINGS = {kind.__name__: kind for kind in (dict, OrderedDict, Counter, defaultdict)}
_FACTORIES = {kind.__name__: kind for kind in (int, float, list, dict, set, deque, Counter)}
_ABSENT = object()


def _is_code(value: Any) -> bool:
    is_space = hasattr(value, "sample") and hasattr(value, "mutate")
    is_callable = inspect.isroutine(value) or inspect.isclass(value) or isinstance(value, functools.partial)
    return is_callable or inspect.ismodule(value) or is_space


def _is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def _name(thing: Any) -> str:
    return f"{getattr(thing, '__module__', '')}:{getattr(thing, '__qualname__', '')}"


def _is_ordinary(kind: type) -> bool:
    """Whether instances are nothing more than their attributes."""
    from_python = kind.__module__.partition(".")[0] in sys.stdlib_module_names - {"__main__"}
    built_on_c = any(base.__module__ == "builtins" for base in kind.__mro__[:-1])
    return kind is SimpleNamespace or not (from_python or built_on_c or hasattr(kind, "__del__"))


def _attributes(value: Any) -> dict[str, Any]:
    if dataclasses.is_dataclass(value) and type(value).__dataclass_params__.frozen:  # type: ignore[union-attr]
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    slots = [name for base in type(value).__mro__ for name in getattr(base, "__slots__", ()) if hasattr(value, name)]
    return getattr(value, "__dict__", {}) | {name: getattr(value, name) for name in slots if not name.startswith("__")}


class _Saver:
    def __init__(self) -> None:
        self.arrays: list[np.ndarray] = []
        self._seen: dict[int, tuple[int, Any]] = {}  # holds each object, so that its id is not reused

    def save(self, value: Any, path: str) -> Any:
        if value is None or type(value) in (bool, int, float, str):
            return value
        if id(value) in self._seen:
            return {"same": self._seen[id(value)][0]}
        number = len(self._seen)
        self._seen[id(value)] = number, value
        return {"id": number, **self._describe(value, path)}

    def _array(self, array: np.ndarray) -> int:
        self.arrays.append(np.array(array, order="C"))
        return len(self.arrays) - 1

    def _describe(self, value: Any, path: str) -> dict[str, Any]:
        kind = type(value)
        if _is_code(value):
            return {"code": _name(value)}
        if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
            return {"array": self._array(np.asarray(value)), "scalar": isinstance(value, np.generic)}
        if isinstance(value, np.ndarray):
            items = [self.save(item, path) for item in value.flat]
            return {"cells": items, "shape": value.shape, "dtype": value.dtype.str}
        if _is_tensor(value):
            return {"tensor": self._array(value.detach().cpu().numpy())}
        if isinstance(value, np.random.Generator):
            return {"numpy_random": self.save(value.bit_generator.state, path)}
        if isinstance(value, random.Random):
            return {"python_random": self.save(value.getstate(), path)}
        if isinstance(value, enum.Enum):
            return {"enum": _name(kind), "member": value.name}
        if isinstance(value, np.str_ | PurePath | bytes):
            text = value.hex() if isinstance(value, bytes) else str(value)
            return {"text": text, "as": "bytes" if kind is bytes else "path" if isinstance(value, PurePath) else "str"}
        if isinstance(value, range):
            return {"range": [value.start, value.stop, value.step]}
        if kind in _MAPPINGS.values():
            items = [[self.save(key, path), self.save(item, f"{path}[{key!r:.30}]")] for key, item in value.items()]
            factory = getattr(getattr(value, "default_factory", None), "__name__", None)
            return {"mapping": kind.__name__, "items": items, "factory": factory}
        if kind in _SEQUENCES.values() or (isinstance(value, tuple) and hasattr(value, "_fields")):
            items = [self.save(item, f"{path}[{index}]") for index, item in enumerate(value)]
            name = kind.__name__ if kind in _SEQUENCES.values() else _name(kind)
            return {"sequence": name, "items": items, "maxlen": getattr(value, "maxlen", None)}
        if hasattr(kind, "to_json") and hasattr(kind, "from_json"):
            return {"json": value.to_json(), "class": _name(kind)}
        if hasattr(value, "state_dict") and hasattr(value, "load_state_dict"):
            return {"state": self.save(value.state_dict(), path), "class": _name(kind)}
        if not _is_ordinary(kind):
            raise InputError(
                f"{path} is a {kind.__name__}, which cannot be saved in a checkpoint. Keep plain data, arrays and "
                "your own objects there, or give its owner state_dict() and load_state_dict(state)."
            )
        attributes = {name: self.save(item, f"{path}.{name}") for name, item in _attributes(value).items()}
        return {"attributes": attributes, "class": _name(kind)}


def _known(name: str, path: str) -> Any:
    module, _, qualified = name.partition(":")
    found = importlib.import_module(module) if module.startswith("ued.") else sys.modules.get(module)
    for part in qualified.split("."):
        found = getattr(found, part, None)
    if found is None:
        raise InputError(f"{path} cannot be restored: create it in __init__, or define {name} at the top of a module")
    return found


class _Loader:
    def __init__(self, arrays: list[np.ndarray]) -> None:
        self._arrays = arrays
        self._loaded: dict[int, Any] = {}
        self._reused: set[int] = set()

    def load(self, node: Any, fresh: Any, path: str) -> Any:
        if not isinstance(node, dict):
            return node
        if "same" in node:
            return self._loaded[node["same"]]
        self._loaded[node["id"]] = value = self._build(node, fresh, path)
        return value

    def _claim(self, fresh: Any) -> bool:
        """One fresh object may stand in for only one saved object."""
        unclaimed = id(fresh) not in self._reused
        self._reused.add(id(fresh))
        return unclaimed

    def _build(self, node: dict[str, Any], fresh: Any, path: str) -> Any:
        if "code" in node:
            return fresh if _is_code(fresh) else _known(node["code"], path)
        if "array" in node:
            array = self._arrays[node["array"]].copy()
            return array[()] if node["scalar"] else array
        if "cells" in node:
            cells = np.empty(len(node["cells"]), node["dtype"])
            for index, cell in enumerate(node["cells"]):
                cells[index] = self.load(cell, _ABSENT, path)
            return cells.reshape(node["shape"])
        if "tensor" in node:
            tensor = importlib.import_module("torch").from_numpy(self._arrays[node["tensor"]].copy())
            if not (_is_tensor(fresh) and fresh.requires_grad):
                return tensor
            fresh.data.copy_(tensor)  # an optimiser holds this very tensor
            return fresh
        if "numpy_random" in node:
            state = self.load(node["numpy_random"], _ABSENT, path)
            if not (isinstance(fresh, np.random.Generator) and self._claim(fresh)):
                algorithms = {kind.__name__: kind for kind in np.random.BitGenerator.__subclasses__()}
                fresh = np.random.Generator(algorithms[state["bit_generator"]](0))
            fresh.bit_generator.state = state
            return fresh
        if "python_random" in node:
            generator = random.Random()
            generator.setstate(self.load(node["python_random"], _ABSENT, path))
            return generator
        if "enum" in node:
            return _known(node["enum"], path)[node["member"]]
        if "text" in node:
            return (
                bytes.fromhex(node["text"])
                if node["as"] == "bytes"
                else {"path": Path, "str": str}[node["as"]](node["text"])
            )
        if "range" in node:
            return range(*node["range"])
        if "mapping" in node:
            return self._mapping(node, fresh, path)
        if "sequence" in node:
            return self._sequence(node, fresh, path)
        return self._object(node, fresh, path)

    def _mapping(self, node: dict[str, Any], fresh: Any, path: str) -> Any:
        mapping: Any = _MAPPINGS[node["mapping"]]()
        self._loaded[node["id"]] = mapping
        if isinstance(mapping, defaultdict) and node["factory"]:
            mapping.default_factory = getattr(fresh, "default_factory", None) or _FACTORIES.get(node["factory"])
            if mapping.default_factory is None:
                raise InputError(f"{path} cannot be restored: create this defaultdict in __init__")
        for saved_key, item in node["items"]:
            key = self.load(saved_key, _ABSENT, path)
            mapping[key] = self.load(item, fresh.get(key, _ABSENT) if isinstance(fresh, dict) else _ABSENT, path)
        return mapping

    def _sequence(self, node: dict[str, Any], fresh: Any, path: str) -> Any:
        twins = iter(fresh if isinstance(fresh, list | tuple | deque) else ())
        items = (self.load(item, next(twins, _ABSENT), path) for item in node["items"])
        if node["sequence"] in ("list", "deque"):
            growing: Any = [] if node["sequence"] == "list" else deque(maxlen=node["maxlen"])
            self._loaded[node["id"]] = growing
            growing.extend(items)
            return growing
        if node["sequence"] in _SEQUENCES:
            return _SEQUENCES[node["sequence"]](items)
        return tuple.__new__(_known(node["sequence"], path), items)

    def _object(self, node: dict[str, Any], fresh: Any, path: str) -> Any:
        same_class = node["class"].partition(":")[2] == type(fresh).__qualname__
        kind = type(fresh) if same_class else _known(node["class"], path)
        if "json" in node:
            return kind.from_json(node["json"])
        if "state" in node:
            if not same_class:
                raise InputError(f"{path} cannot be restored: create it in __init__")
            self._loaded[node["id"]] = fresh
            fresh.load_state_dict(self.load(node["state"], fresh.state_dict(), path))
            return fresh
        if not (inspect.isclass(kind) and _is_ordinary(kind)):
            raise InputError(f"{path} cannot be restored: {node['class']} is not a plain class")
        frozen = getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)
        twins = _attributes(fresh) if same_class else {}
        in_place = same_class and not frozen and self._claim(fresh)
        target = fresh if in_place else SimpleNamespace() if kind is SimpleNamespace else object.__new__(kind)
        self._loaded[node["id"]] = target
        for name, item in node["attributes"].items():
            object.__setattr__(target, name, self.load(item, twins.get(name, _ABSENT), f"{path}.{name}"))
        return target


def save_state(value: Any, name: str = "state") -> tuple[Any, list[np.ndarray]]:
    """A tree that JSON can hold, and the arrays that it refers to by number."""
    saver = _Saver()
    return saver.save(value, name), saver.arrays


def load_state(tree: Any, arrays: list[np.ndarray], fresh: Any, name: str = "state") -> Any:
    """The saved value. `fresh` is one built the same way, whose objects are updated in place."""
    return _Loader(arrays).load(tree, fresh, name)
