"""`ued list`: what is installed, and the keys of one of those things."""

import inspect
from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args, get_origin

from ued.benchmarks.suites import descriptions
from ued.cli.tables import print_table
from ued.config.arguments import REQUIRED, arguments_of
from ued.config.layers import PRESETS
from ued.config.outlines import summary_of
from ued.config.plugins import FEATURE, JAX_NETWORK, NETWORK, SCORE, SPACE, TEACHER, Kind, describe, find
from ued.core.errors import unknown

_PREFIXES = (
    (TEACHER, "teacher"),
    (SCORE, "teacher.score_options"),
    (SPACE, "levels"),
    (FEATURE, "features"),
    (NETWORK, "student.network_options"),
    (JAX_NETWORK, "student.network_options"),
)
_BOUNDS = {"ge": "from {:,}", "gt": "above {:,}", "le": "to {:,}", "lt": "below {:,}"}
_NOT_KEYS = ("best_return", "best_discounted_return", "ever_solved")  # the buffer gives a score these


def print_installed() -> None:
    sections = {"presets": {name: path.read_text().splitlines()[0].lstrip("# ") for name, path in PRESETS.items()}}
    for kind, _ in _PREFIXES:
        own = {name: summary_of(path) for name, path in kind.built_in.items()}
        # Other packages' plug-ins are not imported, so that a broken one cannot break this list.
        sections[f"{kind.noun}s"] = {name: f"Plug-in: {path}" for name, path in kind.installed().items()} | own
    sections["suites (each has a twin for tuning, such as nethack-val)"] = descriptions() | {
        "MiniHack-...-v0": "Any task that MiniHack registers, with its own goal, limit and character."
    }
    for title, entries in sections.items():
        print(f"{title}:")
        for name, description in entries.items():
            if description:
                print(f"  {name:<18} {description}")
    print("\nFor the keys of any of these: ued list NAME")


def _allowed(annotation: Any) -> Iterator[str]:
    """Its choices and its bounds, at any depth."""
    if get_origin(annotation) is Literal:
        yield ", ".join(map(str, get_args(annotation)))
    elif get_origin(annotation) is Annotated:
        kind, *limits = get_args(annotation)
        bounds = {name: bound for limit in limits for name, bound in inspect.getmembers(limit) if name in _BOUNDS}
        yield from _allowed(kind)
        yield from (_BOUNDS[name].format(bound) for name, bound in bounds.items())
    else:
        for part in get_args(annotation):
            yield from _allowed(part)


def _default(value: Any) -> str:
    if value is REQUIRED:
        return "must be given"
    if inspect.isfunction(value):
        return describe(SCORE, value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_default, value))}]"
    return str(value).lower() if isinstance(value, bool | None) else str(value)


def _print_keys(kind: Kind, prefix: str, name: str) -> None:
    target = find(kind, name)
    print(f"The {kind.noun} {name}")
    documented = [target, vars(target).get("__init__")] if inspect.isclass(target) else [target]
    print(*(inspect.cleandoc(each.__doc__) for each in documented if each and each.__doc__), sep="\n", end="\n\n")
    parameters = {key: each for key, each in arguments_of(kind, target).parameters.items() if key not in _NOT_KEYS}
    rows = [
        [f"{prefix}.{key}", " ".join(_allowed(each.annotation)), _default(each.default)]
        for key, each in parameters.items()
    ]
    if rows:
        print_table(["key", "allowed", "default"], rows)
    print("" if rows else "It has no keys.\n")


def _kind_of_own_code(name: str) -> tuple[Kind, str]:
    members = set(dir(find(TEACHER, name)))
    fitting = (
        each for each in _PREFIXES if each[0].methods and each[0] is not JAX_NETWORK and members >= set(each[0].methods)
    )
    return next(fitting, _PREFIXES[1])


def print_one(name: str) -> None:
    """A name may stand for several things, as `maze` does for a preset, a level space and a suite."""
    kinds = [(kind, prefix) for kind, prefix in _PREFIXES if kind.built_in_name(name) or name in kind.installed()]
    if ":" in name or name.endswith(".py"):
        kinds = [_kind_of_own_code(name)]
    preset, suite = PRESETS.get(name.lower()), descriptions().get(name.lower())
    if not (kinds or preset or suite):
        raise unknown(
            "name", name, {*PRESETS, *descriptions(), *(own for kind, _ in _PREFIXES for own in kind.built_in)}
        )
    if preset:
        print(f"The preset {name}\n{preset.read_text()}")
    for kind, prefix in kinds:
        _print_keys(kind, prefix, name)
    if suite:
        print(f"The suite {name}\n{suite}")
