"""`make gpu-kit`: packs the wheels that a machine with torch, JAX and NumPy, but no network, still lacks.

`pack` runs here, in the tested environment. `unpack` runs there, and installs from the kit alone into .gpu/site.
"""

import argparse
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).parents[1]
KIT = ROOT / ".gpu"  # what hardly any machine has, and what must match it. These are always installed
COMMON_KIT = ROOT / ".gpu-common"  # the large rest, which most images for machine learning have
SITE = KIT / "site"
PRESENT = "torch", "jax", "numpy"
NEEDED = "ued-frontier", "pytest", "pytest-timeout", "hypothesis"
RARE = (
    "nle", "minihack", "minigrid", "gymnasium", "farama-notifications", "pygame-ce", "pyelftools", "setuptools",
    "pydantic", "pydantic-core", "annotated-types", "typing-inspection", "typing-extensions",
)  # fmt: skip
PLATFORMS = [f"manylinux_2_{minor}_x86_64" for minor in range(5, 29)] + ["manylinux2014_x86_64", "manylinux1_x86_64"]


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def with_dependencies(names: tuple[str, ...]) -> set[str]:
    """As they are installed here."""
    from packaging.requirements import Requirement

    wanted = [(canonical(name), "") for name in names]  # each with an extra
    for name, extra in wanted:
        for needed in map(Requirement, metadata.requires(name) or ()):
            if not needed.marker or needed.marker.evaluate({"extra": extra}):
                found = [(canonical(needed.name), each) for each in ("", *needed.extras)]
                wanted += [each for each in found if each not in wanted]
    return {name for name, _ in wanted}


def pip(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, arguments)], check=True)


def pack(python: str) -> None:
    lacking = with_dependencies(NEEDED) - with_dependencies(PRESENT) - {NEEDED[0]}
    target = "--only-binary=:all:", f"--python-version={python}", *(f"--platform={name}" for name in PLATFORMS)
    for folder, names in ((KIT, set(RARE) - {"minihack"}), (COMMON_KIT, lacking - set(RARE))):
        shutil.rmtree(folder / "wheels", ignore_errors=True)
        pins = [f"{name}=={metadata.version(name)}" for name in sorted(names)]
        pip("download", "--no-deps", "--dest", folder / "wheels", *target, *pins)
    pip("wheel", "--no-deps", "--wheel-dir", KIT / "wheels", f"minihack=={metadata.version('minihack')}")  # it has none
    for folder in (KIT, COMMON_KIT):
        print(f"{folder.name}: {sum(wheel.stat().st_size for wheel in folder.glob('wheels/*')) / 1e6:.0f} MB")
    print("Take both with the project, or .gpu alone if that machine has numba, Flax and the like. Run: make gpu-check")


def unpack() -> None:
    installed = {canonical(each.name) for each in metadata.distributions()}
    common = [wheel for wheel in COMMON_KIT.glob("wheels/*") if canonical(wheel.name.split("-")[0]) not in installed]
    shutil.rmtree(SITE, ignore_errors=True)
    if NEEDED[0] not in installed or not installed.issuperset(RARE):
        if not (wheels := [*KIT.glob("wheels/*"), *common]):
            sys.exit("This Python lacks NetHack. Run `make install`, or bring the kit that `make gpu-kit` packs.")
        pip("install", "--no-index", "--no-deps", "--no-compile", "--target", SITE, *wheels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("pack", "unpack"))
    parser.add_argument("--python", default="3.12", help="the version on that machine")
    given = parser.parse_args()
    if given.job == "pack":
        pack(given.python)
    else:
        unpack()


if __name__ == "__main__":
    main()
