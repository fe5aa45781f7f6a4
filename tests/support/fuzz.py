"""Coverage-guided fuzzing of the parsers. It needs `pip install atheris`, and is not part of the test suite.

python tests/support/fuzz.py -max_total_time=600
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["ued", "yaml"]):
    from parsers import PARSERS, parse_or_refuse

    for parse, text in PARSERS.values():
        parse(text.encode())  # so that whatever is imported lazily is instrumented too


def parse_one(data):
    """The first byte chooses the parser."""
    if data:
        parse_or_refuse(list(PARSERS)[data[0] % len(PARSERS)], data[1:])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        for index, (name, (_, text)) in enumerate(PARSERS.items()):
            Path(corpus, name).write_bytes(bytes([index]) + text.encode())
        atheris.Setup([*sys.argv, "-timeout=20", "-max_len=2048", corpus], parse_one)
        atheris.Fuzz()
