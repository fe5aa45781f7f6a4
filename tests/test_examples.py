import re
import subprocess
import sys

from helpers import ROOT, TINY

import ued

EXAMPLES = ROOT / "examples"


def run_example(name, *arguments):
    done = subprocess.run([sys.executable, EXAMPLES / name, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_custom_teacher_is_twenty_lines_and_trains(cli, tmp_path):
    file = EXAMPLES / "frontier_teacher.py"
    assert len(file.read_text().splitlines()) <= 20
    cli("train", "lava", *TINY, f"teacher.name={file}:Frontier", "teacher.edits=3", "--out", "run")
    assert ued.Run(tmp_path / "run").config["teacher"]["edits"] == 3


def test_stable_baselines_learns_under_plr():
    output = run_example("sb3_plr.py", 1000)
    levels, error = re.search(r"(\d+) levels in the buffer; the highest value error, ([\d.]+)", output).groups()
    assert int(levels) > 10 and float(error) > 0


def test_plr_on_minigrid(tmp_path):
    assert "of unseen seeds" in run_example("minigrid_plr.py", tmp_path / "run", 2000)
    assert ued.Run(tmp_path / "run").metrics[-1]["learned_steps"] >= 2000
