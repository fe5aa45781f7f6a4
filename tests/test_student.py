import numpy as np
import pytest
import torch
from helpers import noise

from ued import End, InputError
from ued.core.world import Spec
from ued.nethack.record import SPEC
from ued.students.settings import PpoSettings
from ued.students.torch.devices import pick_device
from ued.students.torch.masked import Actor, MaskedNetwork
from ued.students.torch.ppo import Ppo
from ued.students.torch.small import Small

CPU = torch.device("cpu")


def test_masked_actions_are_never_taken():
    rng = np.random.default_rng(0)
    observation = noise(rng, 200)
    uniforms = np.concatenate([[0.0, 1 - 1e-16], rng.random(198)])
    actor = Actor(MaskedNetwork(Small(SPEC)), 200, CPU)
    actions = actor.act(actor.inputs(observation), np.ones(200, bool), uniforms)[0].actions
    assert observation["mask"][np.arange(200), actions].all()


def train_on_cue_task(learn, rounds=40):
    """A cue is shown for one step, and the action three steps later must match it."""
    spec, rng = Spec({"cue": ((2,), "float32")}, 2), np.random.default_rng(0)
    settings = PpoSettings(slots=32, rollout=20, sequence=5, minibatch=160, learning_rate=3e-3, threads=1)
    torch.manual_seed(0)
    student = Ppo(Small(spec, 32, 16), spec, settings, rng, CPU)
    blank = {"cue": np.zeros((32, 2), np.float32)}
    for _ in range(rounds):
        wins = []
        for time in range(20):
            phase = time % 5
            if phase == 0:
                cue = rng.integers(2, size=32)
            seen = {"cue": np.eye(2, dtype=np.float32)[cue]} if phase == 0 else blank
            won = student.act(time, seen, np.full(32, phase == 0)).actions == cue
            # Slots that are only measured are paid for the opposite, which would cancel the lesson.
            rewards = np.where(learn, won, 9 * ~won) * (phase == 3)
            student.record(time, rewards, np.full(32, End.SOLVED * (phase == 3)), learn & (phase < 4))
            wins += won.tolist() * (phase == 3)
        student.look_back(blank, np.ones(32, bool))
        student.update(0.0)
    return np.mean(wins)


def test_ppo_learns_to_remember_from_the_marked_slots_alone():
    assert train_on_cue_task(learn=np.arange(32) % 2 == 0) > 0.9


def test_auto_takes_cuda_when_there_is_one(monkeypatch):
    for gpus, kind in ((0, "cpu"), (1, "cuda")):
        monkeypatch.setattr(torch.cuda, "is_available", lambda gpus=gpus: gpus > 0)
        monkeypatch.setattr(torch.cuda, "device_count", lambda gpus=gpus: gpus)
        assert pick_device("auto").type == kind
    with pytest.raises(InputError, match="finds 1 GPUs"):
        pick_device("cuda:1")
