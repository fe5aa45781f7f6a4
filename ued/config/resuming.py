"""Which keys of a run's config may change once it has begun."""

from collections.abc import Mapping
from typing import Any

MAY_CHANGE_ON_RESUME = ("steps", "label", "workers", "device", "checkpoint_every", "snapshots", "eval")


def flatten(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in config.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value}
    return flat


def fixed_keys(resolved: Mapping[str, Any]) -> dict[str, str]:
    """As text, for a checkpoint to hold. Paths are left out, since files may move."""
    flat = flatten({key: value for key, value in resolved.items() if key not in MAY_CHANGE_ON_RESUME})
    return {key: str(value) for key, value in flat.items() if "/" not in str(value)}


def differs(stored: Any, resolved: Any) -> bool:
    """Keys that a later release added do not count."""
    if isinstance(stored, dict) and isinstance(resolved, dict):
        return any(differs(value, resolved.get(key)) for key, value in stored.items())
    return bool(stored != resolved)
