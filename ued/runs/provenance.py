"""provenance.json: the code and the hardware of each start of a run. It holds no environment variable and no host."""

import functools
import importlib.metadata
import json
import os
import platform
import re
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ued.io.atomic import write_atomically
from ued.io.formats import VERSIONS, read_side_file, versioned
from ued.runs.folder import Run

_DISTRIBUTION = "ued-frontier"


def _git(folder: Path, *arguments: str) -> str | None:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout.strip()


def _commit() -> dict[str, Any]:
    """That of a clone, or the one that pip installed from. A wheel has none."""
    package = Path(__file__).parents[1]
    if _git(package, "ls-files", "__init__.py"):  # or it merely lies inside somebody else's repository
        changes = _git(package, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no")
        return {"commit": _git(package, "rev-parse", "HEAD"), "uncommitted_changes": bool(changes)}
    found = next(iter(importlib.metadata.distributions(name=_DISTRIBUTION)), None)
    source = json.loads((found and found.read_text("direct_url.json")) or "{}")
    return {"commit": source.get("vcs_info", {}).get("commit_id")}


def _hardware(device: str) -> dict[str, Any]:
    model = re.search(r"^model name\s*:\s*(.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return {
        "system": f"{platform.system()} {platform.release()} {platform.machine()}",
        "processor": model[1] if model else platform.processor(),
        "cores": len(os.sched_getaffinity(0)),
        "memory_gb": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30, 1),
        "device": device,
    }


@functools.cache
def _packages() -> dict[str, str]:
    described = [each.metadata for each in reversed(list(importlib.metadata.distributions()))]
    return dict(sorted({str(each["Name"]).lower(): each["Version"] for each in described}.items()))


def record_start(run: Run, steps: int, device: str) -> None:
    start = {
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "steps": steps,
        "ued": {"version": sys.modules["ued"].__version__, **_commit()},
        "python": platform.python_version(),
        "hardware": _hardware(device),
        "formats": {"config": run.config["version"], **VERSIONS},
        "packages": _packages(),
    }
    if not (earlier := read_side_file("provenance", run.provenance_file)) and run.provenance_file.exists():
        run.provenance_file.replace(run.provenance_file.with_suffix(".damaged"))
    starts = [*earlier.get("starts", ()), start]
    write_atomically(run.provenance_file, json.dumps(versioned("provenance", {"starts": starts}), indent=1))
