"""A network as a list of layers: their three forms agree, and the layers alone decide whether it is fast."""

import runpy
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from helpers import ROOT, SPEC, TINY
from loops import open_loop

import ued
from ued.rollouts.actor.collector import ActorCollector
from ued.students.layers import Recurrent, check_layer
from ued.students.torch.direct import DirectGradient
from ued.students.torch.small import Small, stack_of

FILE = ROOT / "examples" / "deeper_student.py"
example = SimpleNamespace(**runpy.run_path(str(FILE)))


class Empty(Small):
    pass


class Doubled(Small):
    def perceive(self, present, observation):
        return 2 * present


class WrongStep(example.Residual):
    @staticmethod
    def step(weights, inputs, memory, outputs):
        for unit in range(len(outputs)):
            outputs[unit] = inputs[unit]


class WrongGradient(example.Residual):
    def batch(self, parts, inputs, memory, first):
        outputs, back = super().batch(parts, inputs, memory, first)
        return outputs, lambda of_outputs: back(of_outputs) - of_outputs


@pytest.mark.slow
@pytest.mark.parametrize("layer", [Recurrent(40, 12), example.Residual(40)], ids=type)
def test_a_layers_three_forms_agree(layer):
    assert check_layer(layer, 40) is None


@pytest.mark.parametrize(("layer", "form"), [(WrongStep, "`step`"), (WrongGradient, "gradient of the inputs")])
def test_a_form_that_differs_is_named(layer, form):
    with pytest.raises(ued.InputError, match=form):
        check_layer(layer(40), 40)


def test_only_what_changes_the_computation_leaves_the_fast_path():
    frozen, hooked, grown = Small(SPEC), Small(SPEC), Small(SPEC)
    frozen.value.requires_grad_(False)
    hooked.value.register_forward_hook(lambda *_: None)
    grown.extra = torch.nn.Linear(2, 2)
    assert all(stack_of(network) for network in (Empty(SPEC), example.Deeper(SPEC), Small(SPEC, recurrent_layers=3)))
    assert not any(stack_of(network) for network in (Doubled(SPEC), frozen, hooked, grown))


@pytest.mark.slow
def test_an_empty_subclass_is_the_same_student_and_any_other_is_told_once(tmp_path, capsys):
    def trained(network):
        out = tmp_path / network.__name__
        run = ued.train("lava", *TINY, "teacher.name=dr", student={"network": network}, out=out, progress=False)
        assert run.metrics[-1]["learned_steps"] > 0
        return run.weights_digest, capsys.readouterr().err.count("runs in torch")

    plain = trained(Small)
    assert plain[1] == 0 and trained(Empty) == plain
    assert trained(Doubled)[1] == 1


@pytest.mark.slow
def test_a_users_layer_is_played_by_actors_as_torch_has_it_and_learns():
    with open_loop(
        "lava",
        *TINY,
        f"student.network={FILE}:Deeper",
        "student.lag=0",
        "student.epochs=1",
        "student.minibatch=999",
        "teacher.name=dr",
    ) as loop:
        assert isinstance(loop.collector, ActorCollector)
        assert isinstance(loop.learner.students[0].find_gradient, DirectGradient)
        before = loop.weights()["layer2.inner.weight"].copy()
        for _ in range(3):
            losses = loop.run_round(10**9).losses
        assert abs(losses["kl"]) < 1e-6  # one minibatch, so torch's policy is the one that played
        assert not np.array_equal(loop.weights()["layer2.inner.weight"], before)
