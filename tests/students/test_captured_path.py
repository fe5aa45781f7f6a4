"""What a CUDA graph needs, with no GPU: a stand-in records each operation and replays it on the same tensors."""

import gc
import weakref
from functools import partial

import numpy as np
import pytest
import torch
from helpers import ITEMS_SPEC, KEYBOARD_SPEC, SPEC, noise
from loops import noisy_chunk
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from ued.config.plugins import load
from ued.nethack.glyphs import Terrain
from ued.students import NETWORKS
from ued.students.layers.tensors import SpreadLookup
from ued.students.settings import PpoSettings
from ued.students.torch import graphs
from ued.students.torch.captured_update import padded_minibatches
from ued.students.torch.masked import MaskedNetwork
from ued.students.torch.modules import TextLine, sum_by_counts
from ued.students.torch.policy import TorchPolicy
from ued.students.torch.ppo import Ppo
from ued.students.torch.small import Small
from ued.students.torch.wide import coarse_map

aten, CPU = torch.ops.aten, torch.device("cpu")
SIZES = {"resnet": {"channels": 2}}
each_network = pytest.mark.parametrize("name", [*NETWORKS, "default"])


def tensors_in(*given):
    return [each for each in tree_leaves(given) if isinstance(each, torch.Tensor)]


class Tape(TorchDispatchMode):
    """Like a real graph, it refuses to read a value or to take one from the host, and leaves every tensor as it was."""

    def __init__(self):
        super().__init__()
        self.operations, self.overwritten = [], []

    def __torch_dispatch__(self, function, types, arguments=(), keys=None):
        depends_on_values = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & set(function.tags)
        is_plain_index = function is aten.index.Tensor and all(t.dtype != torch.bool for t in tensors_in(arguments[1]))
        assert is_plain_index or not (depends_on_values or function is aten.lift_fresh.default), function
        for declared, given in zip(function._schema.arguments, arguments, strict=False):
            if declared.alias_info and declared.alias_info.is_write:
                self.overwritten += [(tensor, tensor.clone()) for tensor in tensors_in(given)]
        outputs = function(*arguments, **keys or {})
        assert not isinstance(outputs, bool | int | float), f"{function} reads a scalar"
        self.operations.append((function, arguments, keys or {}, outputs))
        return outputs

    @torch.inference_mode()
    def replay(self):
        fresh = {}

        def latest(tensor):
            return fresh.get(id(tensor), tensor)

        for function, arguments, keys, outputs in self.operations:
            arguments, keys = tree_map_only(torch.Tensor, latest, (arguments, keys))
            fresh |= dict(zip(map(id, tensors_in(outputs)), tensors_in(function(*arguments, **keys)), strict=True))
        self.result.copy_(fresh[id(self.result)])


class StandInRecorder:
    replays = 0

    def warm_up(self, function):
        return function()

    def record(self, function):
        with Tape() as tape:
            tape.result = function()
        with torch.inference_mode():
            for tensor, before in reversed(tape.overwritten):
                if tensor.shape == before.shape:
                    tensor.copy_(before)
        return partial(self.replay, tape), tape.result

    def replay(self, tape):
        self.replays += 1
        if not tape.result.is_meta:
            tape.replay()


@pytest.fixture
def recorder(monkeypatch):
    recorder = StandInRecorder()
    monkeypatch.setattr(graphs, "recorder_for", lambda device: recorder)
    return recorder


def tiny(name):
    torch.manual_seed(0)
    if name == "default":
        return Small(ITEMS_SPEC, width=16, memory_size=8, crossings=True), ITEMS_SPEC
    spec = KEYBOARD_SPEC if name == "terminal" else SPEC
    return load(NETWORKS[name])(spec, width=16, memory_size=8, **SIZES.get(name, {})), spec


def inputs(rng, spec, slots=5):
    return noise(rng, slots, spec=spec), rng.random(slots) < 0.3, rng.integers(2, size=slots), rng.random(slots)


@pytest.mark.slow
@each_network
def test_inference_that_is_replayed_is_the_inference_that_is_called(recorder, name):
    (network, spec), rng = tiny(name), np.random.default_rng(0)
    policies = [TorchPolicy(lambda: MaskedNetwork(tiny(name)[0]), CPU, capture) for capture in (True, False)]
    shapes = {key: array.shape for key, array in MaskedNetwork(network).copy_weights().items()}
    for _ in range(2):
        weights = [{key: rng.normal(0, 0.1, shape) for key, shape in shapes.items()} for _ in range(2)]
        memories = rng.random((5, network.memory_size), np.float32)
        for policy in policies:
            policy.load(weights, memories)
        for _ in range(4):
            given = inputs(rng, spec)
            replayed, called = ((*policy.infer(*given)[:4], policy.memories()) for policy in policies)
            assert all(np.allclose(*pair, atol=1e-6) for pair in zip(replayed, called, strict=True))
    assert recorder.replays == 8 - graphs.WARM_UP_CALLS


@pytest.mark.slow
@each_network
def test_an_update_that_is_replayed_learns_what_a_plain_one_does(recorder, name):
    """Three of its four sequences are learned from, so each minibatch is padded."""
    students = []
    for capture in (True, False):
        network, spec = tiny(name)
        keys = {"capture": capture} | ({"optimiser": "muon", "log_barrier": 0.002} if name == "default" else {})
        settings = PpoSettings(slots=2, rollout=4, sequence=2, minibatch=8, epochs=2, anneal=False, **keys)
        students.append(student := Ppo(network, spec, settings, np.random.default_rng(0), CPU))
        for round_number in range(3):
            chunk = noisy_chunk(student, spec)
            learn = chunk.acted.copy()
            learn[:2, round_number % 2] = False
            losses = student.update(chunk, learn, 0.0)
        students.append(losses)
    assert recorder.replays == 6 - graphs.WARM_UP_CALLS and students[1] == pytest.approx(students[3], abs=1e-4)
    torch.testing.assert_close(students[0].network.state_dict(), students[2].network.state_dict(), atol=1e-4, rtol=0)


def test_the_stand_in_refuses_a_network_that_reads_a_value(recorder):
    class Peeking(Small):
        def perceive(self, present, observation):
            return present if present.sum() > 0 else -present

    policy, rng = TorchPolicy(lambda: MaskedNetwork(Peeking(SPEC, 8, 8)), CPU, True), np.random.default_rng(0)
    policy.load((), np.zeros((5, 8), np.float32))
    with pytest.raises(AssertionError, match="scalar"):
        for _ in range(graphs.WARM_UP_CALLS + 1):
            policy.infer(*inputs(rng, SPEC))


class HostCalls(TorchDispatchMode):
    """On the meta device: each operation that is no view is a launch or a copy, and a download is also a wait."""

    count = 0

    def __torch_dispatch__(self, function, types, arguments=(), keys=None):
        is_on_device = any(tensor.is_meta for tensor in tensors_in(arguments))
        is_download = is_on_device and (keys or {}).get("device") == CPU
        self.count += 2 if is_download else is_on_device and not function.is_view
        if is_download:
            return torch.zeros(arguments[0].shape, dtype=arguments[0].dtype)
        return function(*arguments, **keys or {})


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wide", "resnet"])
def test_a_groups_step_takes_at_most_six_launches_copies_and_waits(recorder, name):
    counts, rng = {}, np.random.default_rng(0)
    for capture in (True, False):
        policy = TorchPolicy(lambda: MaskedNetwork(tiny(name)[0]), torch.device("meta"), capture)
        policy.load((), np.zeros((5, policy.memory_size), np.float32))
        with HostCalls():
            for _ in range(graphs.WARM_UP_CALLS + 1):
                policy.infer(*inputs(rng, SPEC))
        replays = recorder.replays
        with HostCalls() as calls:
            policy.memories()  # as at the start of each sequence
            policy.infer(*inputs(rng, SPEC))
        counts[capture] = calls.count + recorder.replays - replays
    assert counts[True] == 6 and counts[False] > 60


@pytest.mark.slow
def test_garbage_is_collected_before_a_recording_and_never_during_it():
    old = StandInRecorder()
    old.cycle = old
    alive = weakref.ref(old)
    del old
    with pytest.raises(KeyError), graphs.garbage_kept():
        assert alive() is None and not gc.isenabled()
        raise KeyError
    assert gc.isenabled()


def test_minibatches_are_padded_evenly():
    assert padded_minibatches(np.arange(5), 4).tolist() == [[0, 2, 4, -1], [1, 3, -1, -1]]


def test_the_gpus_embeddings_have_torchs_values_and_gradients():
    torch.manual_seed(0)
    line, indices = TextLine(3), torch.randint(9, (40, 7)) * (torch.rand(40, 7) < 0.3)
    table = line.triples.weight
    for ours, theirs in (
        (SpreadLookup.apply(table, indices), torch.nn.functional.embedding(indices, table)),
        (sum_by_counts(table, indices), line.triples(indices)),
    ):
        torch.testing.assert_close(ours, theirs)
        torch.testing.assert_close(*(torch.autograd.grad(each.sin().sum(), table) for each in (ours, theirs)))


@torch.no_grad()
def test_values_keep_float32s_precision_under_bf16():
    network, seen = tiny("wide")[0], noise(np.random.default_rng(0), 1, 64)
    network.value.bias.fill_(100)  # where bf16 moves in halves
    given = {key: torch.from_numpy(array) for key, array in seen.items()}, torch.zeros(64, 8), torch.ones(1, 64) > 0
    exact, rounded = MaskedNetwork(network)(*given)[1], MaskedNetwork(network, "bf16")(*given)[1]
    assert 0 < (rounded - exact).abs().max() < 0.01


def test_the_coarse_map_by_hand():
    terrain = torch.zeros(1, 21, 79, dtype=torch.uint8)
    terrain[0, 10, 45], terrain[0, 9:12, 38:43] = Terrain.STAIRS_DOWN, Terrain.FLOOR
    expected = torch.zeros(1, 5, 7, 9)
    expected[0, 1, 3, 4], expected[0, 3, 3, 5] = 1, 15**-0.5
    torch.testing.assert_close(coarse_map(terrain, torch.tensor([[40, 10]])), expected)
    assert coarse_map(terrain, torch.tensor([[0, 10]]))[0, 0, 3].tolist()[:4] == [1] * 4  # off the map
