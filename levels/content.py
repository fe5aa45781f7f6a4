"""A level's identity by content, for measuring the overlap between training and a suite."""

import hashlib
import re
from typing import Any

from ued.levels.traits import des_of, has_des

UNRECORDED = 0  # among the fingerprints of a student's levels, it stands for those of which no record is left
_NAME = re.compile(r'^\s*(MAZE|LEVEL)\s*:\s*"[^"\n]*"', re.MULTILINE)


def fingerprint(level: Any) -> int:
    """Of the .des text without its name and blank lines, or of the `repr` of any other level. Seeds do not count."""
    text = des_of(level) if has_des(level) else repr(level)
    content = "\n".join(line for line in _NAME.sub(r"\1", text, count=1).split("\n") if line)
    return int.from_bytes(hashlib.blake2b(content.encode(), digest_size=8).digest(), signed=True)
