"""Typed configs, from presets, YAML files and key=value overrides."""

from ued.config.layers import load_config
from ued.config.schema import Config

__all__ = ["Config", "load_config"]
