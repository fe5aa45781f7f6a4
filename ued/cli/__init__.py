"""The `ued` command."""

import atexit
import gc
import io
import sys
import warnings

from ued.core import InputError, UedError


def main() -> None:
    # Each full collection walks every object of torch, and by default importing it starts dozens.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    from ued.cli.commands import app

    warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a file's name that is not UTF-8
    try:
        app(prog_name="ued")
    except (UedError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
