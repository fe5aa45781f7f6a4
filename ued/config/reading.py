"""Reads YAML as people write and save it."""

import re
from decimal import Decimal
from pathlib import Path
from typing import Any

import yaml

from ued.core import InputError
from ued.io.text import read_text

MAX_VALUES, MAX_DEPTH = 100_000, 32
_NUMBER = re.compile(r"[-+]?(\d[\d_]*(\.[\d_]*)?|\.\d[\d_]*)([eE][-+]?\d{1,3}|[kKmMgGbB])?$")
_NESTED = re.compile(rf"(?:[\[{{] *){{{8 * MAX_DEPTH}}}")
_SCALES = {"k": 3, "m": 6, "g": 9, "b": 9}
_KEPT_TAGS = ("bool", "null", "merge")


class _Loader(yaml.SafeLoader):
    """YAML 1.1 reads 3e-4 as text, 010 as eight and 1:30 as ninety. This loader reads numbers as people mean them."""

    def construct_number(self, node: yaml.ScalarNode) -> int | float:
        text = node.value.replace("_", "").lower()
        if text[-1] in _SCALES:
            number = Decimal(text[:-1]).scaleb(_SCALES[text[-1]])
            return int(number) if number == int(number) else float(number)
        return float(text) if "." in text or "e" in text else int(text)


_Loader.yaml_implicit_resolvers = {
    first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith(_KEPT_TAGS)]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
_Loader.add_implicit_resolver("!number", _NUMBER, list("-+.0123456789"))
_Loader.add_constructor("!number", _Loader.construct_number)


class _Dumper(yaml.SafeDumper):
    """Quotes text that our loader would take for a number."""


_Dumper.add_implicit_resolver("!number", re.compile(r"[-+]?[\d_.]+([kKmMgGbB]|[eE][-+]?\d+)$"), list("-+.0123456789"))


def _check(root: yaml.Node) -> None:
    """Walks the document as it will be once aliases are expanded."""
    pending, visited = [(root, 0)], 0
    while pending:
        node, depth = pending.pop()
        visited += 1
        if visited > MAX_VALUES or depth > MAX_DEPTH:
            raise ValueError(f"more than {MAX_VALUES} values or {MAX_DEPTH} levels of nesting")
        if isinstance(node, yaml.SequenceNode):
            pending += [(item, depth + 1) for item in node.value]
        elif isinstance(node, yaml.MappingNode):
            names = set()
            for key, value in node.value:
                if str(key.value) in names:
                    raise ValueError(f"line {key.start_mark.line + 1}: the key '{key.value}' is given twice")
                names.add(str(key.value))
                pending += [(key, depth + 1), (value, depth + 1)]


def parse_yaml(text: str, source: str) -> Any:
    try:
        if _NESTED.search(text):  # which the scanner would take seconds to reach
            raise RecursionError
        if text.count(",") + text.count("\n") > 2 * MAX_VALUES:  # likewise
            raise ValueError(f"more than {MAX_VALUES} values or lines")
        loader = _Loader(text.expandtabs(4))
        if (root := loader.get_single_node()) is None:
            return None
        _check(root)
        return loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        tabs = ". The file has tabs: indent with spaces only" * bool(re.search(r"^ *\t", text, re.MULTILINE))
        raise InputError(f"{source}: {line}{error.problem}{tabs}") from None
    except RecursionError:
        raise InputError(f"{source}: more than {MAX_DEPTH} levels of nesting") from None
    except (yaml.YAMLError, ValueError, ArithmeticError, LookupError, AttributeError, TypeError) as error:
        raise InputError(f"{source}: {error}") from None


def read_yaml(path: Path) -> dict[str, Any]:
    data = parse_yaml(read_text(path), str(path))
    if not isinstance(data, dict | None):
        raise InputError(f"{path}: expected lines of 'key: value', and found {type(data).__name__}")
    return data or {}


def dump_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
