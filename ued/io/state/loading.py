"""Rebuilds a saved tree. Whatever does not fit the code as it now stands is an error, and is never skipped."""

import importlib
import inspect
import random
import sys
import warnings
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from ued.core import InputError
from ued.core.saved import CLASSES, declared_fields, fields_added_later
from ued.io.state import kinds

_TEXTS: dict[str, Callable[[str], Any]] = {"bytes": bytes.fromhex, "path": Path, "str": str}
_ABSENT = object()


def _module(name: str) -> Any:
    """Only our own modules are imported. Any other must be loaded already."""
    try:
        return importlib.import_module(name) if name.startswith("ued.") else sys.modules.get(name)
    except ModuleNotFoundError:
        return None


def _find(name: str, path: str) -> Any:
    module, _, qualified = name.partition(":")
    found = _module(module)
    for part in qualified.split("."):
        found = getattr(found, part, None)
    if found is None:
        raise InputError(f"{path} cannot be restored: create it in __init__, or define {name} at the top of a module")
    return found


def _class_of(node: dict[str, Any], path: str, fresh: Any = _ABSENT) -> Any:
    module, _, qualified = node["class"].partition(":")
    if "tag" not in node:
        return type(fresh) if type(fresh).__qualname__ == qualified else _find(node["class"], path)
    if node["tag"] not in CLASSES:
        _module(module)
    if node["tag"] not in CLASSES:
        raise InputError(f"{path} cannot be restored: this release has no '{node['tag']}'")
    return CLASSES[node["tag"]]


def _check_fields(node: dict[str, Any], kind: type, path: str) -> None:
    declared, stored = set(declared_fields(kind)), set(node.get("declared", ()))
    # A user's subclass need not have all the fields of ours.
    lacking = declared - stored - fields_added_later(kind) if "tag" in node else set()
    if odd := (stored - declared) | lacking:
        side = "the checkpoint" if min(odd) in stored else kind.__name__
        raise InputError(f"{path} cannot be restored: only {side} has '{min(odd)}'")


def _check_attributes(stored: set[str], fresh: set[str], kind: type, path: str) -> None:
    """A user's class may have been edited since. An attribute may also have been made after `__init__`."""
    if not (new := fresh - stored):
        return
    if gone := stored - fresh:
        raise InputError(
            f"{path} cannot be restored: {kind.__name__} now has '{min(new)}', and the checkpoint has '{min(gone)}'. "
            "Resume with the class as it was."
        )
    warnings.warn(f"{path}.{min(new)} is not in the checkpoint, so it starts afresh", stacklevel=1)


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
            return fresh if kinds.is_code(fresh) else _find(node["code"], path)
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
            if not (kinds.is_tensor(fresh) and fresh.requires_grad):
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
        if "member" in node:
            return _class_of(node, path)[node["member"]]
        if "text" in node:
            return _TEXTS[node["as"]](node["text"])
        if "range" in node:
            return range(*node["range"])
        if "mapping" in node:
            return self._mapping(node, fresh, path)
        if "sequence" in node:
            return self._sequence(node, fresh, path)
        return self._object(node, fresh, path)

    def _mapping(self, node: dict[str, Any], fresh: Any, path: str) -> Any:
        mapping: Any = kinds.MAPPINGS[node["mapping"]]()
        self._loaded[node["id"]] = mapping
        if isinstance(mapping, defaultdict) and node["factory"]:
            own_factory = fresh.default_factory if isinstance(fresh, defaultdict) else None
            stored_factory: Any = kinds.FACTORIES.get(node["factory"])
            if "default" in node:
                stored_factory = kinds.Constant(self.load(node["default"], _ABSENT, path))
            elif "maker" in node and not own_factory:
                stored_factory = _find(node["maker"], path)
            mapping.default_factory = own_factory or stored_factory
            if mapping.default_factory is None:
                raise InputError(f"{path} cannot be restored: create this defaultdict in __init__")
        for saved_key, item in node["items"]:
            key = self.load(saved_key, _ABSENT, path)
            mapping[key] = self.load(item, fresh.get(key, _ABSENT) if isinstance(fresh, dict) else _ABSENT, path)
        return mapping

    def _sequence(self, node: dict[str, Any], fresh: Any, path: str) -> Any:
        items = self._items(node, fresh, path)
        if node["sequence"] not in ("list", "deque"):
            return kinds.SEQUENCES[node["sequence"]](items)
        growing: Any = [] if node["sequence"] == "list" else deque(maxlen=node["maxlen"])
        self._loaded[node["id"]] = growing
        growing.extend(items)
        return growing

    def _items(self, node: dict[str, Any], fresh: Any, path: str) -> Iterator[Any]:
        twins = iter(fresh if isinstance(fresh, list | tuple | deque) else ())
        return (self.load(item, next(twins, _ABSENT), path) for item in node["items"])

    def _object(self, node: dict[str, Any], fresh: Any, path: str) -> Any:
        kind = _class_of(node, path, fresh)
        if "items" in node:
            items = list(self._items(node, fresh, path))
            added_later = [
                kind._field_defaults[name] for name in kind._fields[len(items) :] if name in kind._field_defaults
            ]
            return tuple.__new__(kind, items + added_later)
        if "json" in node:
            return kind.from_json(node["json"])
        if "state" in node:
            if type(fresh) is not kind:
                raise InputError(f"{path} cannot be restored: create it in __init__")
            self._loaded[node["id"]] = fresh
            fresh.load_state_dict(self.load(node["state"], fresh.state_dict(), path))
            return fresh
        if not (inspect.isclass(kind) and kinds.is_ordinary(kind)):
            raise InputError(f"{path} cannot be restored: {node['class']} is not a plain class")
        return self._plain_object(node, kind, fresh, path)

    def _plain_object(self, node: dict[str, Any], kind: type, fresh: Any, path: str) -> Any:
        _check_fields(node, kind, path)
        declared = declared_fields(kind)
        attributes = {name: declared[name] for name in node.get("declared", ())}
        saved = {attributes.get(name, name): item for name, item in node["attributes"].items()}
        twins = kinds.attributes_of(fresh) if type(fresh) is kind else {}
        if type(fresh) is kind and not kinds.is_frozen(kind) and self._claim(fresh):
            added_later = {declared[name] for name in fields_added_later(kind) if name in declared}
            _check_attributes(set(saved), set(twins) - (added_later - set(saved)), kind, path)
            target = fresh
        else:
            target = SimpleNamespace() if kind is SimpleNamespace else object.__new__(kind)
        self._loaded[node["id"]] = target
        for name, item in saved.items():
            object.__setattr__(target, name, self.load(item, twins.get(name, _ABSENT), f"{path}.{name}"))
        return target


def load_state(tree: Any, arrays: list[np.ndarray], fresh: Any, name: str = "state") -> Any:
    """The saved value. `fresh` is one built the same way, whose objects are updated in place."""
    return _Loader(arrays).load(tree, fresh, name)
