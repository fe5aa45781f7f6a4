"""A network as a list of layers. Each has a torch form, a kernel that actors run, and its gradient by hand."""

from ued.students.layers.checking import check_layer
from ued.students.layers.kernels import linear, rectify, scratch
from ued.students.layers.recurrent import Recurrent
from ued.students.layers.weights import Layer, Linear

__all__ = ["Layer", "Linear", "Recurrent", "check_layer", "linear", "rectify", "scratch"]
