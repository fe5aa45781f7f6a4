import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import matplotlib
import psutil
import pytest
from helpers import ROOT, VALID_DES, stored_run

import ued
from ued.sweeps import progress
from ued.sweeps.plan import read_plan

pytestmark = pytest.mark.slow

SWEEP = """
preset: lava
config:
  steps: 1200
  student: {slots: 4}
  eval: {episodes: 6, curve_points: 0}
teachers: [plr, {name: "mine.py:Frontier", edits: 1}, "mine.py:Flaky"]
seeds: [0]
"""
FLAKY = """

class Flaky(Frontier):
    def observe(self, results):
        raise RuntimeError("out of ideas")
"""
GOOD, BAD = ["plr-seed0", "mine.py_Frontier,edits=1-seed0"], "mine.py_Flaky-seed0"


def test_a_plan_is_teachers_by_settings_by_seeds(tmp_path):
    text = "teachers: [{name: dr, config: {reward.goal: 3}}, {name: accel, edits: 2}]\n"
    text += "settings:\n  student: {gamma: [0.9, 0.5]}\n  steps: 1k\nseeds: 2"
    (tmp_path / "sweep.yaml").write_text(text)
    runs = read_plan(tmp_path / "sweep.yaml").runs
    assert [config["reward"]["goal"] for config in runs.values()] == [3] * 4 + [1] * 4
    config = runs["accel,edits=2-student.gamma=0.5-steps=1000-seed1"]
    assert (config["teacher"]["edits"], config["student"]["gamma"], config["steps"], config["seed"]) == (
        2,
        0.5,
        1000,
        1,
    )


@pytest.mark.parametrize(
    "file",
    sorted([*ROOT.glob("experiments/*.yaml"), *ROOT.glob("experiments/papers/*.yaml")]),
    ids=lambda file: file.name,
)
def test_our_own_experiments_are_valid(file):
    assert len(read_plan(file).runs) >= 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("teacher: [dr]", "Did you mean 'teachers'"),
        ("teachers: [dr, acel]", "Did you mean 'accel'"),
        ("settings: {student.gama: [1]}", "Did you mean 'student.gamma'"),
        ("seeds: [1, 1]", "listed twice"),
        ("# nothing yet", "it is empty"),
        ("seeds: 0", "give how many"),
        ("teachers: []", "empty list"),
        ("config: {seed: 1}", "under 'seeds'"),
    ],
)
def test_a_bad_plan_is_refused_before_any_run(tmp_path, text, message):
    (tmp_path / "sweep.yaml").write_text(text)
    with pytest.raises(ued.InputError, match=message):
        ued.sweep(tmp_path / "sweep.yaml", out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    (folder / "mine.py").write_text((ROOT / "examples" / "frontier_teacher.py").read_text() + FLAKY)
    (folder / "sweep.yaml").write_text(SWEEP)
    with pytest.warns(UserWarning, match="fewer than three seeds"):
        return folder, ued.sweep(folder / "sweep.yaml", out=folder / "local")


def test_a_failed_run_stops_nothing_and_a_rerun_skips_what_finished(local, cli, tmp_path):
    folder, result = local
    assert list(result.failures) == [BAD] and "out of ideas" in result.failures[BAD]
    assert [row.method for row in result.comparison.rows] == ["plr", "mine.py:Frontier"]
    assert {"report.html", "comparison.csv", "comparison.md", "comparison.tex"} <= set(os.listdir(folder / "local"))
    written = [(folder / "local" / name / "student.safetensors").stat().st_mtime_ns for name in GOOD]
    again = cli("sweep", folder / "sweep.yaml", "--out", folder / "local", status=1)
    assert "2 are already finished" in again.stderr and "1 runs failed" in again.stderr
    assert [(folder / "local" / name / "student.safetensors").stat().st_mtime_ns for name in GOOD] == written
    (folder / "changed.yaml").write_text(SWEEP.replace("1200", "1300"))
    assert "another 'steps'" in cli("sweep", folder / "changed.yaml", "--out", folder / "local", status=2).stderr


def test_progress_counts_the_steps_of_all_runs_up_to_their_budgets(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LOOKS", 0.01)
    stored_run(tmp_path / "a", 1)
    stored_run(tmp_path / "b", 1, "steps=70")
    with progress.showing_progress([ued.Run(tmp_path / "a"), ued.Run(tmp_path / "b")], [100, 50]):
        wait_for(lambda: "150/150 steps" in capfd.readouterr().err, seconds=30)


def test_folders_and_files_of_one_name_are_runs_of_their_own(tmp_path):
    for folder in ("easy", "hard"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.des").write_text(VALID_DES)
    for values, first in (("easy/, hard/", "easy"), ("easy/a.des, hard/a.des", "easy_a.des")):
        (tmp_path / "sweep.yaml").write_text(f"teachers: dr\nsettings: {{levels.name: [{values}]}}\nseeds: 1")
        names = [f"dr-levels.name={name}-seed0" for name in (first, first.replace("easy", "hard"))]
        assert list(read_plan(tmp_path / "sweep.yaml").runs) == names


def test_a_run_sees_no_gpu_that_it_was_not_given_and_stops_with_its_sweep(tmp_path):
    (tmp_path / "sweep.yaml").write_text("preset: lava\nconfig: {steps: 1G}\nteachers: dr\nseeds: 1")
    command = [sys.executable, "-m", "ued", "sweep", tmp_path / "sweep.yaml", "--out", tmp_path / "out"]
    with psutil.Popen(command, env=os.environ | {"CUDA_VISIBLE_DEVICES": "0,1"}) as sweep:
        try:
            wait_for((tmp_path / "out" / "dr-seed0" / "tensorboard").exists)
            (run,) = sweep.children()
            assert run.environ()["CUDA_VISIBLE_DEVICES"] == ""
        finally:
            sweep.kill()
    wait_for(lambda: not run.is_running() or run.status() == psutil.STATUS_ZOMBIE, seconds=30)


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def processes_of(node):
    """Ray's processes regroup themselves, but stay in the session of their node."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getsid(int(folder.name)) == node.pid:
                found[int(folder.name)] = (folder / "cmdline").read_bytes()
    return found


def socket_addresses(pids):
    """Both ends of every network socket that these processes hold."""
    ends = [end for found in psutil.net_connections() if found.pid in pids for end in (found.laddr, found.raddr)]
    return {end.ip for end in ends if end}


def kill(node):
    for pid in processes_of(node):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    node.wait()


@pytest.fixture(scope="module")
def cluster():
    """Two nodes. Each claims a GPU, which Ray takes on trust."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    folder, nodes = Path(tempfile.mkdtemp(prefix="ray")), []  # short, since it holds sockets
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "GPUS": "1",
        "PYTHONUNBUFFERED": "1",
        "MPLCONFIGDIR": matplotlib.get_cachedir(),  # a node has a new home, where the fonts would be listed again
        "RAY_worker_niceness": "0",  # or its runs would wait for every other test
    }
    try:
        for role in ("head", "worker"):
            log = folder / f"{role}.log"
            with log.open("w") as file:
                command = [ROOT / "examples" / "loopback_ray.sh", role, str(port), folder]
                nodes.append(subprocess.Popen(command, env=env, stdout=file, stderr=file, start_new_session=True))
            wait_for(lambda log=log: "runtime started" in log.read_text() or nodes[-1].poll() is not None)
            assert nodes[-1].poll() is None, log.read_text()
        yield f"127.0.0.1:{port}", nodes, {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN_PATH": str(folder / "token")}
    finally:
        for node in nodes:
            kill(node)
        shutil.rmtree(folder, ignore_errors=True)


def test_ray_gives_the_local_results_even_when_a_node_is_killed(local, cluster, tmp_path):
    (folder, _), (address, (head, node), token) = local, cluster
    (folder / "ray.yaml").write_text(SWEEP + "gpus_per_run: 1\n")
    command = [sys.executable, "-m", "ued", "sweep", folder / "ray.yaml", "--out", tmp_path, "--ray", address]
    sweep = subprocess.Popen(
        command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True, env=os.environ | token
    )
    try:
        wait_for(lambda: any(b"ued.workers.forking" in line for line in processes_of(node).values()))
        addresses = socket_addresses([sweep.pid, *processes_of(head), *processes_of(node)])
        assert addresses and addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
        kill(node)
        said = sweep.communicate(timeout=400)[1]
    finally:
        sweep.kill()
    assert f"1 runs failed: {BAD}" in said and "out of ideas" in said
    for name in GOOD:
        for file in ("student.safetensors", "config.yaml", "eval/lava-val.json"):
            assert (tmp_path / name / file).read_bytes() == (folder / "local" / name / file).read_bytes()
    assert (tmp_path / "comparison.csv").read_text() == (folder / "local" / "comparison.csv").read_text()


DOOMED = """
import os, signal, time, ued

class Doomed:
    def __init__(self, space, rng, notes: str): self.space, self.rng, self.notes, self.seen = space, rng, notes, 0
    def propose(self, n): return [ued.Task(self.space.sample(self.rng)) for _ in range(n)]
    def observe(self, results):
        self.seen += 1
        with open(self.notes, "a") as file: print(self.seen, file=file)
        if self.seen == 3: os.kill(os.getpid(), signal.SIGKILL)  # as if for memory
"""


def test_on_ray_a_killed_run_has_three_tries_each_from_its_last_checkpoint(cluster, tmp_path):
    (address, _, token), teacher = cluster, f"{{name: 'doomed.py:Doomed', notes: {tmp_path}/notes}}"
    (tmp_path / "doomed.py").write_text(DOOMED)
    config = "{checkpoint_every: 1, student.slots: 4}"
    (tmp_path / "s.yaml").write_text(f"preset: gymnasium\nconfig: {config}\nteachers: [{teacher}]\nseeds: 1")
    command = [sys.executable, "-m", "ued", "sweep", tmp_path / "s.yaml", "--out", tmp_path / "out", "--ray", address]
    assert "(status -9)" in subprocess.run(command, capture_output=True, text=True, env=os.environ | token).stderr
    assert (tmp_path / "notes").read_text().split() == ["1", "2", "3", "3", "3"]
    (run,) = map(ued.Run, (tmp_path / "out").glob("doomed*"))
    assert run.config["teacher"]["name"].startswith(str(tmp_path)) and int(max(run.checkpoints.iterdir()).stem) > 0


def test_a_missing_cluster_is_a_quick_error(local, cli):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        assert (
            "no Ray cluster answers"
            in cli("sweep", local[0] / "sweep.yaml", "--out", "out", "--ray", address, status=2).stderr
        )
