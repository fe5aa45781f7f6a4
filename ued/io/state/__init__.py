"""Saves any teacher's state as JSON and arrays, with no pickle and no help from the teacher.

Loading pours the state into a freshly built teacher. Code is never stored: functions, classes and level spaces
are taken from the fresh one, and an object is only ever rebuilt from a class that the program already has.
Our own classes declare their state with `ued.core.saved.saved_as`. A user's are saved attribute by attribute.
"""

from ued.io.state.loading import load_state
from ued.io.state.saving import nameless_code_in, save_state

__all__ = ["load_state", "nameless_code_in", "save_state"]
