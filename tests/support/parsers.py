"""Every parser that we wrote, as a function of bytes, and a valid file for each. The fuzzer uses them too."""

import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

from helpers import VALID_DES

from ued import InputError
from ued.config import load_config
from ued.io.text import decode
from ued.levels.maze.text import parse_mazes
from ued.levels.minihack.des_source import read_source
from ued.levels.racing.centre_lines import parse_track
from ued.sweeps.plan import read_plan

CONFIG = """preset: lava
steps: 2M
seed: 1_000
workers: all
actions: compact
levels: {name: lava, size: 7}
teacher:
  name: mixture
  teachers: [dr, {name: plr, score: l1, capacity: 10}]
student: &same
  learning_rate: 3e-4
  network: small
  network_options: {width: 8}
  bonus: e3b
reward: {step: -0.01}
eval: {suites: [lava, seen], episodes: 3}
"""
SWEEP = """preset: lava
config: {steps: 1k, eval: {episodes: 0}}
teachers: [dr, {name: plr, config: {student.entropy: 0.1}}]
settings:
  student.learning_rate: [1e-3]
seeds: [0]
gpus_per_run: 0
"""
MAZE = "Two rooms\n>.#..\n..#.G\n.....\n\nS,.,#\n.,.,G\n"
TRACK = "My track\nx;y\n0;0\n100,5;0\n100,5;80\n0;80\n"


def _from_file(read):
    def parse(data):
        with tempfile.NamedTemporaryFile(suffix=".yaml", buffering=0) as file:
            file.write(data)
            return read(Path(file.name))

    return parse


PARSERS = {
    "config": (_from_file(lambda path: load_config(path).resolved()), CONFIG),
    "sweep": (_from_file(read_plan), SWEEP),
    "override": (
        lambda data: load_config("lava", *decode(data).split("\n")).resolved(),
        "steps=2M\nteacher={name: plr}",
    ),
    "des": (lambda data: read_source(decode(data)).text, VALID_DES + 'MONSTER: "jackal", (2,0) # a foe\n'),
    "maze": (lambda data: [(maze, maze.fewest_steps) for maze in parse_mazes(decode(data), "maze")], MAZE),
    "track": (lambda data: [(track, track.tiles) for track in parse_track(decode(data), "track")], TRACK),
}


def parse_or_refuse(name, data):
    """Anything but a value or our own error escapes."""
    with suppress(InputError), warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        PARSERS[name][0](data)
