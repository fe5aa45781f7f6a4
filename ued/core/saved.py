"""How our own classes are known in a checkpoint: by a tag and by field names that no refactoring changes."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

C = TypeVar("C", bound=type)


class Declaration(NamedTuple):
    tag: str
    fields: Mapping[str, str]  # the stored name of each field, and the attribute that holds it today


CLASSES: dict[str, type] = {}  # by tag
DECLARATIONS: dict[type, Declaration] = {}


def saved_as(tag: str, *attributes: str, **renamed: str) -> Callable[[C], C]:
    """Declare a class's state: `attributes` that are stored under their own names, and others as stored="attribute".

    A dataclass has its fields unless it names some, and a subclass has its parents' too.
    """

    def declare(kind: C) -> C:
        own = {name: name for name in attributes} | renamed
        if not own and dataclasses.is_dataclass(kind):
            own = {field.name: field.name for field in dataclasses.fields(kind)}
        CLASSES[tag] = kind
        DECLARATIONS[kind] = Declaration(tag, declared_fields(kind) | own)
        return kind

    return declare


def declared_fields(kind: type) -> dict[str, str]:
    """Those of the class and its parents. A user's class that builds on none of ours has none."""
    declarations = [DECLARATIONS[parent] for parent in reversed(kind.__mro__) if parent in DECLARATIONS]
    return {stored: attribute for declaration in declarations for stored, attribute in declaration.fields.items()}


def added_later(default: Any) -> Any:
    """A field of a frozen dataclass that earlier checkpoints lack. They load with its default."""
    return dataclasses.field(default=default, metadata={"added_later": True})


def fields_added_later(kind: type) -> set[str]:
    """In a plain class, they are the fields for which the class itself holds a value."""
    if not dataclasses.is_dataclass(kind):
        return {stored for stored, attribute in declared_fields(kind).items() if hasattr(kind, attribute)}
    return {field.name for field in dataclasses.fields(kind) if field.metadata.get("added_later")}
