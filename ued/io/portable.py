"""Code for a worker, which cannot import a user's files."""

import sys
from collections.abc import Iterable
from typing import Any


def portable(thing: Any, modules: Iterable[str]) -> bytes:
    """Pickled, with the code of whatever it uses from these `modules`, unless they are our own."""
    import cloudpickle

    by_value = [sys.modules[name] for name in modules if name in sys.modules and not name.startswith("ued.")]
    for module in by_value:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(thing)
    finally:
        for module in by_value:
            cloudpickle.unregister_pickle_by_value(module)
