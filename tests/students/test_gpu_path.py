"""The GPU path, on the CPU and on torch's meta device. The tests at the end need a GPU."""

import json

import numpy as np
import pytest
import torch
from helpers import KEYBOARD_SPEC, SPEC, TINY, drawn, hall, noise, tensors
from loops import Fixed, noisy_chunk, open_loop
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import ued
from ued.config import load_config
from ued.config.plugins import load
from ued.core.world import Spec
from ued.students import NETWORKS
from ued.students.settings import PpoSettings
from ued.students.torch.arithmetic import count_operations
from ued.students.torch.graphs import WARM_UP_CALLS
from ued.students.torch.policy import TorchPolicy
from ued.students.torch.ppo import Ppo, _suits_actors
from ued.students.torch.relational import Relational
from ued.students.torch.small import Small
from ued.worlds.games import GameWorld

pytestmark = pytest.mark.slow

NARROW = "student.network_options={width: 16, memory_size: 8}"
SHRUNK = ("student.slots=5", "student.rollout=16", "workers=1", "teacher.capacity=4", NARROW)


def needs_gpu(test):
    """`make gpu-check` runs these, by their mark."""
    return pytest.mark.gpu(pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")(test))


class StandInDevice(TorchDispatchMode):
    """Makes the meta device as strict as a GPU about mixing sides, and counts the times that the host waits."""

    waits = 0

    def __torch_dispatch__(self, function, types, arguments=(), keys=None):
        given = [each for each in tree_leaves((arguments, keys)) if isinstance(each, torch.Tensor)]
        sides = {tensor.device.type for tensor in given if tensor.dim() or tensor.is_meta}
        is_upload = function is torch.ops.aten.copy_.default and given[0].is_meta
        assert len(sides) < 2 or is_upload, f"{function} mixes the host and the device"
        if sides == {"meta"} and (keys or {}).get("device") == torch.device("cpu"):
            self.waits += 1
            return torch.zeros(given[0].shape, dtype=given[0].dtype)
        return function(*arguments, **keys or {})


def student_and_its_update(network, spec, device, **keys):
    settings = PpoSettings(slots=4, rollout=4, sequence=2, minibatch=16, epochs=1, **keys)
    student = Ppo(network, spec, settings, np.random.default_rng(0), torch.device(device))
    chunk = noisy_chunk(student, spec)
    assert all(seen.dtype == spec.observation[key][1] for key, seen in chunk.observations.items())
    return student, lambda: student.update(chunk, chunk.acted, 0.0)


@pytest.mark.parametrize(
    ("name", "bonus"),
    [("resnet", "e3b"), ("relational", "noveld"), ("small", "ride"), ("terminal", "rnd"), ("wide", "counts")],
)
def test_no_tensor_is_left_on_the_host_and_an_update_never_waits(name, bonus):
    spec, device = KEYBOARD_SPEC if name == "terminal" else SPEC, StandInDevice()
    network = load(NETWORKS[name])(spec)
    with device:
        student, update = student_and_its_update(network, spec, "meta", bonus=bonus, drift_penalty=1.0)
        assert device.waits == 2 * (5 + 3)  # for each group's actions, and for its memory between sequences
        learn, waits = student.learn, []
        student.learn = lambda *given: (waits.append(device.waits), learn(*given), waits.append(device.waits))[1]
        update()
    # The bonuses cross before the gradient steps, and the losses after them.
    assert (waits, device.waits) == ([17, 17], 18)


def test_the_stand_in_catches_a_stray_tensor():
    class Stray(Small):
        def perceive(self, present, observation):
            return present[..., torch.arange(present.shape[-1])]

    network = Stray(SPEC)
    with StandInDevice(), pytest.raises(AssertionError, match="mixes"):
        student_and_its_update(network, SPEC, "meta")


@pytest.mark.parametrize("name", NETWORKS)
@torch.no_grad()
def test_a_network_keeps_slots_and_episodes_apart(name):
    spec, rng = KEYBOARD_SPEC if name == "terminal" else SPEC, np.random.default_rng(0)
    network, one, other = load(NETWORKS[name])(spec), noise(rng, 4, 3, spec=spec), noise(rng, 4, 3, spec=spec)
    for key in one:
        other[key][2:, :2] = one[key][2:, :2]
    first = torch.zeros(4, 3, dtype=torch.bool)
    first[2, 0] = True
    a, b = (network(tensors(seen), torch.rand(3, network.memory_size), first)[1] for seen in (one, other))
    assert torch.equal(a[2:, 0], b[2:, 0]) and (a[2:, 1] != b[2:, 1]).all()


def test_the_relational_network_attends_to_the_things_in_view(table):
    things = [("monster", "lichen", 3, 1), ("object", "apple", 2, 2)]
    table.start(drawn("------", "-@...-", "-...>-", "------", things=things))
    seen = {key: torch.from_numpy(array[None].copy()) for key, array in table.world.observation.items()}
    weights, cells, _ = Relational(SPEC).attention(seen)
    assert cells.tolist() == [[1, 1], [2, 2], [3, 1], [4, 2]]
    assert weights.shape == (2, 2, 4, 4) and torch.allclose(weights.sum(-1), torch.ones(1))


def test_one_group_plays_while_the_other_is_inferred(monkeypatch):
    keys, events = ("teacher.name=dr", "student.groups=2", "student.slots=5", "student.precision=bf16"), []

    def spy(kind, name, size):
        method = getattr(kind, name)
        monkeypatch.setattr(kind, name, lambda *given: (events.append((name, size(*given))), method(*given))[1])

    spy(GameWorld, "submit", lambda pool, *_: pool.slots)
    spy(GameWorld, "collect", lambda pool: pool.slots)
    spy(TorchPolicy, "decide", lambda _, situation: len(situation.first))
    with open_loop("lava", *TINY, *keys, teacher=Fixed(ued.Task(hall("@->")))) as loop:
        loop.run_round(1000)
    tick = [(name, slots) for slots in (3, 2) for name in ("collect", "decide", "submit")]
    assert events[-4 - 6 * 31 : -4] == tick * 31


def test_the_preset_runs_on_the_cpu_and_resumes_exactly(tmp_path, quick_servers):
    keys = ("dungeon-gpu", *SHRUNK, "device=cpu", "student.anneal=false", "student.bonus=e3b", "eval.episodes=0")
    whole, half = (ued.train(*keys, steps=steps, out=tmp_path / str(steps)) for steps in (400, 200))
    assert whole.config["student"]["groups"] == 4 and whole.config["student"]["precision"] == "bf16"
    assert whole.metrics[-1]["learned_steps"] > 0
    assert ued.resume(half, steps=400).student_file.read_bytes() == whole.student_file.read_bytes()


def test_a_compiled_student_is_one_graph_and_learns_the_same(monkeypatch):
    compile_graph = torch.compile
    monkeypatch.setattr(torch, "compile", lambda function: compile_graph(function, backend="eager", fullgraph=True))
    weights = []
    for compiled in (False, True):
        torch.manual_seed(0)
        student, update = student_and_its_update(Small(SPEC, 8, 8), SPEC, "cpu", compile=compiled, bonus="counts")
        update()
        weights.append(student.network.state_dict())
    torch.testing.assert_close(*weights)


def test_a_relational_run_reports_its_attention(tmp_path):
    run = ued.train("dungeon", *TINY, "student.network=relational", "steps=1", out=tmp_path / "run")
    assert run.report_file.read_text().count('alt="An attention map"') == 2 * 2 * 2


def test_a_networks_arithmetic_is_counted_by_hand():
    """Products of 5×4, 4×6, 7×4, 4×2 and 4×1. The first needs no gradient for its input."""
    spec = Spec({"cue": ((5,), "float32")}, 2)
    student = Ppo(Small(spec, 4, 3), spec, PpoSettings(), np.random.default_rng(0), torch.device("cpu"))
    assert count_operations(student, spec) == (2 * 84, 2 * (3 * 84 - 20))


def test_bench_says_which_side_limits_a_run(cli, quick_servers):
    step = json.loads(cli("bench", "dungeon-gpu", *SHRUNK, "device=cpu", "--rounds", 1, "--json").stdout)["step"]
    assert {"games", "inference", "update", "teacher"} <= step["microseconds"].keys()
    assert step["floors"].keys() == {"games", "inference", "update"}
    assert 0 < 2 * step["floors"]["inference"] < step["floors"]["update"]
    assert sum(step["shares"].values()) == pytest.approx(1, abs=0.01)
    assert step["shares"][step["limited_by"]] == max(step["shares"].values())


@needs_gpu
@pytest.mark.parametrize("name", ["small", "wide", "resnet", "relational"])
def test_an_update_on_a_gpu_never_waits(name):
    student, update = student_and_its_update(load(NETWORKS[name])(SPEC), SPEC, "cuda", bonus="e3b", precision="bf16")
    learn = student.learn

    def strictly(*given):
        torch.cuda.set_sync_debug_mode("error")
        try:
            return learn(*given)
        finally:
            torch.cuda.set_sync_debug_mode("default")

    student.learn = strictly
    assert update()["entropy"] > 0


def outputs_on_a_gpu(keys_of_run, capture):
    """Of the preset's own network, optimiser, loss and precision."""
    torch.manual_seed(0)
    config = load_config(*keys_of_run.split())
    spec = config.interface.spec
    keys = {key: getattr(config.student, key) for key in ("optimiser", "log_barrier", "precision")}
    student, update = student_and_its_update(config.make_network(spec), spec, "cuda", capture=capture, **keys)
    for _ in range(WARM_UP_CALLS + 3):
        losses = update()
    policy, rng = TorchPolicy(lambda: student.masked, student.device, capture), np.random.default_rng(0)
    policy.load((), np.zeros((4, policy.memory_size), np.float32))
    for _ in range(WARM_UP_CALLS + 3):
        decision = policy.infer(noise(rng, 4, spec=spec), rng.random(4) < 0.3, np.zeros(4, int), rng.random(4))
    return [losses["entropy"], losses["value_loss"], *decision.values[:, 0]]


@needs_gpu
@pytest.mark.parametrize("name", ["frontier", "frontier-gpu", "dungeon-gpu", "dungeon student.network=resnet"])
def test_real_graphs_infer_and_learn_as_plain_calls_do(name):
    assert outputs_on_a_gpu(name, True) == pytest.approx(outputs_on_a_gpu(name, False), rel=0.05, abs=0.05)


@needs_gpu
def test_a_run_moves_between_the_gpu_and_the_cpu(tmp_path):
    run = ued.train("dungeon-gpu", *SHRUNK, "eval.episodes=0", device="cuda", steps=400, out=tmp_path / "run")
    for steps, device in ((800, "cpu"), (1200, "cuda")):
        assert ued.resume(run, steps=steps, device=device).metrics[-1]["steps"] >= steps
    assert len(ued.evaluate(run, "lava", episodes=2)["games"]) == 2


def test_beside_a_card_actors_run_only_a_small_network_in_full_precision():
    def suits(width, **keys):
        return _suits_actors(Small(SPEC, width), PpoSettings(capture=True, **keys), torch.device("cuda"))

    assert (suits(192), suits(1024), suits(192, precision="bf16")) == (True, False, False)


def test_the_main_job_for_a_gpu_has_five_million_weights_and_is_suggested_with_a_card(monkeypatch, capsys, tmp_path):
    config = load_config("frontier-gpu")
    assert sum(weight.numel() for weight in config.make_network(config.interface.spec).parameters()) > 5_000_000
    monkeypatch.setattr("ued.training.launch._execute", lambda *_, **__: None)
    for device, is_suggested in (("cpu", False), ("H100", True)):
        monkeypatch.setattr("ued.training.launch.name_device", lambda _, device=device: device)
        ued.train(out=tmp_path / "run")
        assert ("frontier-gpu" in capsys.readouterr().err) == is_suggested
