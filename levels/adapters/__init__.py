"""Other packages' JAX environments as level spaces. Each package is an extra."""

from ued.levels.adapters.gymnax_space import Gymnax
from ued.levels.adapters.jaxued_space import JaxUed, PackedLevel
from ued.levels.adapters.parameters import Parameters

__all__ = ["Gymnax", "JaxUed", "PackedLevel", "Parameters"]
