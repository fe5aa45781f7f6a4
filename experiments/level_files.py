"""Loads every level that MiniHack and NetHack ship, and tries each that is refused in stock MiniHack.

python experiments/level_files.py > experiments/results/level-files.json
"""

import json
import warnings
from contextlib import closing

import ued
from ued.benchmarks.speed import stock_minihack
from ued.io.text import read_text
from ued.levels.minihack.des import load_levels
from ued.levels.minihack.des_source import split_levels
from ued.nethack.native.compiler import package_folder

FOLDERS = {"MiniHack": package_folder("minihack") / "dat", "NetHack": package_folder("nle") / "nethackdir" / "dat"}


def in_stock_minihack(name: str, text: str) -> str:
    with closing(stock_minihack(text.replace(f'"{name}"', '"mylevel"', 1) if name else text)) as env:
        if env.reset()[0]["blstats"][0] < 0:
            return "the hero cannot be placed"
        with open(f"{env.nethack._vardir}/paniclog", "a+") as log:
            log.seek(0)
            return "it plays a substitute" if "Couldn't load" in log.read() else "it loads"


def main() -> None:
    warnings.simplefilter("ignore")
    counts = {}
    for source, folder in FOLDERS.items():
        levels = [(file, *level) for file in sorted(folder.glob("*.des")) for level in split_levels(read_text(file))]
        refused = {}
        for file, name, text in levels:
            try:
                load_levels(text)
            except ued.LevelError as error:
                reason = str(error).removeprefix("level text: ")
                refused[f"{file.name} {name}".strip()] = {"here": reason, "stock": in_stock_minihack(name, text)}
        counts[source] = {"levels": len(levels), "load": len(levels) - len(refused), "refused": refused}
    print(json.dumps(counts, indent=1))


if __name__ == "__main__":
    main()
