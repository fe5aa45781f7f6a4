"""What our own plug-ins say of themselves, read from their source: importing torch or JAX takes seconds."""

import ast
import functools
from pathlib import Path

_ROOT = Path(__file__).parents[2]


@functools.cache
def _module(name: str) -> ast.Module:
    path = _ROOT.joinpath(*name.split("."))
    return ast.parse((path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes())


def _definition(module: str, name: str) -> ast.ClassDef | ast.FunctionDef:
    for node in _module(module).body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name == name:
            return node
        if isinstance(node, ast.ImportFrom) and any(alias.name == name for alias in node.names):
            return _definition(str(node.module), name)
    raise LookupError(f"{module} has no {name}")


def summary_of(reference: str) -> str:
    """The first line of the docstring of "module:Name"."""
    return (ast.get_docstring(_definition(*reference.split(":"))) or "").partition("\n")[0]


def argument_names(reference: str) -> list[str] | None:
    """Those of a class's own `__init__`, after `self`. None if it may take others."""
    for node in _definition(*reference.split(":")).body:
        if isinstance(node, ast.FunctionDef) and node.name == "__init__" and not node.args.kwarg:
            return [argument.arg for argument in (*node.args.args[1:], *node.args.kwonlyargs)]
    return None
