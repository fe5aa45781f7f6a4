"""Any value as a tree that JSON can hold, and the arrays that the tree refers to."""

import enum
import random
from collections import defaultdict, deque
from pathlib import PurePath
from typing import Any

import numpy as np

from ued.core import InputError
from ued.core.saved import DECLARATIONS, declared_fields
from ued.core.unbuilt import built
from ued.io.state import kinds


def _identity(kind: type) -> dict[str, str]:
    """A tag names one of our classes. Its path is then only a hint of what to import."""
    tag = {"tag": DECLARATIONS[kind].tag} if kind in DECLARATIONS else {}
    return tag | {"class": kinds.import_path(kind)}


class _Saver:
    def __init__(self) -> None:
        self.arrays: list[np.ndarray] = []
        self.nameless_code: set[str] = set()  # the paths of what only a fresh object can bring back
        self._seen: dict[int, tuple[int, Any]] = {}  # holds each object, so that its id is not reused

    def save(self, value: Any, path: str) -> Any:
        value = built(value)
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
        if kinds.is_code(value):
            if "<" in (name := kinds.import_path(value)) or name.endswith(":"):
                self.nameless_code.add(path)
            return {"code": name}
        if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
            return {"array": self._array(np.asarray(value)), "scalar": isinstance(value, np.generic)}
        if isinstance(value, np.ndarray):
            items = [self.save(item, path) for item in value.flat]
            return {"cells": items, "shape": value.shape, "dtype": value.dtype.str}
        if kinds.is_tensor(value):
            return {"tensor": self._array(value.detach().cpu().numpy())}
        if isinstance(value, np.random.Generator):
            return {"numpy_random": self.save(value.bit_generator.state, path)}
        if isinstance(value, random.Random):
            return {"python_random": self.save(value.getstate(), path)}
        if isinstance(value, enum.Enum):
            return {"member": value.name, **_identity(kind)}
        if isinstance(value, np.str_ | PurePath | bytes):
            text = value.hex() if isinstance(value, bytes) else str(value)
            return {"text": text, "as": "bytes" if kind is bytes else "path" if isinstance(value, PurePath) else "str"}
        if isinstance(value, range):
            return {"range": [value.start, value.stop, value.step]}
        if kind in kinds.MAPPINGS.values():
            items = [[self.save(key, path), self.save(item, f"{path}[{key!r:.30}]")] for key, item in value.items()]
            factory = value.default_factory if kind is defaultdict else None
            return {"mapping": kind.__name__, "items": items, **self._factory(factory, path)}
        if kind in kinds.SEQUENCES.values():
            maxlen = value.maxlen if kind is deque else None
            return {"sequence": kind.__name__, "items": self._items(value, path), "maxlen": maxlen}
        return self._object(value, path) | _identity(kind)

    def _factory(self, factory: Any, path: str) -> dict[str, Any]:
        named = {"factory": factory and getattr(factory, "__name__", "unnamed")}
        if factory is None or factory in kinds.FACTORIES.values():
            return named
        if kinds.is_constant(factory):
            return named | {"default": self.save(factory(), path)}
        if "<" not in (name := kinds.import_path(factory)) and not name.endswith(":"):
            return named | {"maker": name}
        self.nameless_code.add(path)
        return named

    def _items(self, sequence: Any, path: str) -> list[Any]:
        return [self.save(item, f"{path}[{index}]") for index, item in enumerate(sequence)]

    def _object(self, value: Any, path: str) -> dict[str, Any]:
        kind = type(value)
        if kinds.is_named_tuple(value):
            return {"items": self._items(value, path)}
        if kinds.has_json_form(kind):
            return {"json": value.to_json()}
        if kinds.has_state_dict(value):
            return {"state": self.save(value.state_dict(), path)}
        if not kinds.is_ordinary(kind):
            raise InputError(
                f"{path} is a {kind.__name__}, which cannot be saved in a checkpoint. Keep plain data, arrays and "
                "your own objects there, or give its owner state_dict() and load_state_dict(state)."
            )
        held, declared = kinds.attributes_of(value), declared_fields(kind)
        if kind in DECLARATIONS and (lacking := set(declared.values()) - set(held)):
            raise InputError(f"{path} cannot be saved: {kind.__name__} declares '{min(lacking)}', and does not have it")
        stored_names = {attribute: stored for stored, attribute in declared.items()}
        # In one mapping, since they must be loaded in this order: a later one may refer to an earlier.
        attributes = {stored_names.get(name, name): self.save(item, f"{path}.{name}") for name, item in held.items()}
        return {"attributes": attributes, "declared": [stored_names[name] for name in held if name in stored_names]}


class _CodeFinder(_Saver):
    """Skips what can hold no code, which is nearly all of a buffer of levels."""

    def _object(self, value: Any, path: str) -> dict[str, Any]:
        is_opaque = kinds.has_json_form(type(value)) and not kinds.is_named_tuple(value)
        return {} if is_opaque else super()._object(value, path)


def save_state(value: Any, name: str = "state") -> tuple[Any, list[np.ndarray]]:
    """A tree that JSON can hold, and the arrays that it refers to by number."""
    saver = _Saver()
    return saver.save(value, name), saver.arrays


def nameless_code_in(value: Any, name: str) -> set[str]:
    """Where it holds a lambda or the like. That is restored only if a freshly built value has it there too."""
    finder = _CodeFinder()
    finder.save(value, name)
    return finder.nameless_code
