"""provenance.json: the code and the hardware of each start of a run. It holds no environment variable and no host."""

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

from ued.benchmarks import play
from ued.students import files as student_files
from ued.training import checkpoints, chronicle, metrics
from ued.training.files import write_atomically
from ued.training.folder import Run, read_json

FORMAT_VERSION = 1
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


def _hardware(device: Any) -> dict[str, Any]:
    model = re.search(r"^model name\s*:\s*(.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    name = getattr(device, "device_kind", "cpu")  # of a JAX device
    if getattr(device, "type", None) == "cuda":
        name = sys.modules["torch"].cuda.get_device_name(device)
    return {
        "system": f"{platform.system()} {platform.release()} {platform.machine()}",
        "processor": model[1] if model else platform.processor(),
        "cores": len(os.sched_getaffinity(0)),
        "memory_gb": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30, 1),
        "device": name,
    }


def record_start(run: Run, steps: int, device: Any) -> None:
    modules = {"metrics": metrics, "student": student_files, "checkpoint": checkpoints, "evaluation": play}
    packages = {str(each.name).lower(): each.version for each in reversed(list(importlib.metadata.distributions()))}
    start = {
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "steps": steps,
        "ued": {"version": sys.modules["ued"].__version__, **_commit()},
        "python": platform.python_version(),
        "hardware": _hardware(device),
        "formats": {"config": run.config["version"], "curriculum": chronicle.FORMAT_VERSION}
        | {name: module.FORMAT_VERSION for name, module in modules.items()},
        "packages": dict(sorted(packages.items())),
    }
    starts = [*read_json(run.provenance_file).get("starts", ()), start]
    write_atomically(run.provenance_file, json.dumps({"version": FORMAT_VERSION, "starts": starts}, indent=1))
