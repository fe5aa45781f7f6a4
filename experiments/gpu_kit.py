"""`make gpu-kit`: packs the wheels that a machine with torch, JAX and NumPy, but no network, still lacks.

`pack` runs here, in the tested environment. `unpack` runs there, and installs from the kit alone into .gpu/site.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).parents[1]
KIT = ROOT / ".gpu"  # what hardly any machine has, and what must match it. These are always installed
COMMON_KIT = ROOT / ".gpu-common"  # the large rest, which most images for machine learning have
SITE = KIT / "site"
TESTING = "pytest", "pytest-timeout", "hypothesis"
PRESENT = ("torch",)
WITH_NUMBA = "numpy", "scipy"  # numba lags behind NumPy, so a machine that lacks it gets a set that matches
RARE = (
    "nle", "minihack", "minigrid", "gymnasium", "farama-notifications", "pygame-ce", "pyelftools", "setuptools",
    "pydantic", "pydantic-core", "annotated-types", "typing-inspection", "typing-extensions",
)  # fmt: skip
PLATFORMS = [f"manylinux_2_{minor}_x86_64" for minor in range(5, 29)] + ["manylinux2014_x86_64", "manylinux1_x86_64"]


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def pip(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, arguments)], check=True)


def name_of(wheel: Path) -> str:
    return canonical(wheel.name.split("-")[0])


def release_of(version: str) -> list[int]:
    return list(map(int, version.split(".")[:2]))


def pack(python: str) -> None:
    """The common wheels are the latest, which a new machine's JAX needs."""
    target = "--only-binary=:all:", f"--python-version={python}", *(f"--platform={name}" for name in PLATFORMS)
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    common = [each for each in needed if canonical(re.split("[<>=]", each)[0]) not in (*RARE, *PRESENT)]
    for folder in (KIT, COMMON_KIT):
        shutil.rmtree(folder / "wheels", ignore_errors=True)
    pins = {name: f"{name}=={metadata.version(name)}" for name in RARE}
    pip("wheel", "--no-deps", "--wheel-dir", KIT / "wheels", pins.pop("minihack"))  # it has no wheel
    pip("download", "--no-deps", "--dest", KIT / "wheels", *target, *pins.values())
    pip("download", "--dest", COMMON_KIT / "wheels", *target, *common, *TESTING)
    for wheel in COMMON_KIT.glob("wheels/*"):
        if name_of(wheel) in (*RARE, *PRESENT):
            wheel.unlink()
    for folder in (KIT, COMMON_KIT):
        print(f"{folder.name}: {sum(wheel.stat().st_size for wheel in folder.glob('wheels/*')) / 1e6:.0f} MB")
    print("Take both with the project, or .gpu alone if that machine has numba, Flax and the like. Run: make gpu-check")


def unpack() -> None:
    installed = {canonical(each.name) for each in metadata.distributions()}
    shutil.rmtree(SITE, ignore_errors=True)
    if installed.issuperset(RARE):
        return
    if "numba" not in installed:
        installed -= set(WITH_NUMBA)
    own_jax = next((wheel.name.split("-")[1] for wheel in COMMON_KIT.glob("wheels/jax-*")), None)
    if own_jax and "jax" in installed and release_of(metadata.version("jax")) > release_of(own_jax):
        print(f"This machine's JAX is too new for Flax. The kit's {own_jax} stands in, but has no CUDA.")
        installed -= {"jax", "jaxlib"}
    common = [wheel for wheel in COMMON_KIT.glob("wheels/*") if name_of(wheel) not in installed]
    if not (wheels := [*KIT.glob("wheels/*"), *common]):
        sys.exit("This Python lacks NetHack. Run `make install`, or bring the kit that `make gpu-kit` packs.")
    pip("install", "--no-index", "--no-deps", "--target", SITE, *wheels)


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
