import numpy as np
import pytest
import torch
from helpers import SPEC, hall, noise
from loops import Fixed, ToySpace, open_loop

from ued import End, InputError, Task
from ued.core.policies import Situation
from ued.core.world import Spec
from ued.students.torch.devices import pick_device
from ued.students.torch.direct import DirectGradient
from ued.students.torch.masked import MaskedNetwork
from ued.students.torch.policy import TorchPolicy
from ued.students.torch.small import Small

pytestmark = pytest.mark.slow


class Uniform(float):
    def random(self):
        return float(self)


def test_masked_actions_are_never_taken():
    rng = np.random.default_rng(0)
    observation, uniforms = noise(rng, 200), map(Uniform, [0.0, 1 - 1e-16, *rng.random(198)])
    policy = TorchPolicy(lambda: MaskedNetwork(Small(SPEC)), torch.device("cpu"))
    policy.load((), np.zeros((200, policy.memory_size), np.float32))
    situation = Situation(observation, np.ones(200, bool), np.zeros(200, int), dict(enumerate(uniforms)))
    assert observation["mask"][np.arange(200), policy.decide(situation).actions].all()


class Cue:
    """A cue is shown for one step, and the action three steps later must match it. Level 1 pays for the opposite."""

    def __init__(self, level, seed):
        self.level, self.cue, self.steps = level, seed % 2, 0
        self.observation = {"cue": np.eye(2)[self.cue]}

    def act(self, action):
        self.observation, self.steps = {"cue": 0}, self.steps + 1
        if self.steps < 4:
            return 0, 0
        return 9 * (action != self.cue) if self.level else action == self.cue, End.SOLVED


@pytest.mark.parametrize("lag", [0, 1])
def test_ppo_learns_to_remember_from_the_marked_tasks_alone(lag):
    teacher, space = Fixed(Task(0), Task(1, learn=False)), ToySpace(Spec({"cue": ((2,), "float32")}, 2), Cue)
    student = {"slots": 32, "rollout": 20, "sequence": 5, "minibatch": 160, "learning_rate": 3e-3, "lag": lag}
    student |= {"epochs": 2, "network_options": {"width": 32, "memory_size": 16}}
    with open_loop("gymnasium", levels=space, student=student, teacher=teacher) as loop:
        for _ in range(40):
            loop.run_round(10**9)
    assert np.mean([result.mean_return for result in teacher.results[-200:] if result.task.learn]) > 0.9


@pytest.mark.parametrize("actions", ["compact", "keyboard", "items"])
@pytest.mark.parametrize(("limit", "layers"), [(0.01, 1), (1000, 2)])
def test_the_gradient_by_hand_is_autograds(actions, limit, layers):
    """With a lag and a high rate, so that many ratios are clipped."""
    student = {"slots": 6, "rollout": 32, "minibatch": 64, "learning_rate": 0.01, "max_gradient_norm": limit}
    student["network_options"] = {"recurrent_layers": layers, "message": layers == 2}
    student["log_barrier"] = 0.0 if actions == "compact" else 0.05
    keys = {"levels": {"max_rooms": 2}, "actions": actions, "student": student}
    if actions == "items":
        keys["levels"] |= {"name": "descent", "characters": ["wizard"]}  # whose pack gives a choice of items
    with open_loop("dungeon", "teacher.name=dr", "workers=1", **keys) as loop:
        ppo, drifts, moved = loop.learner.students[0], [], set()
        assert isinstance(ppo.find_gradient, DirectGradient)

        def both(*given):
            expected_losses = ppo.autograd(*given)
            expected = {name: weight.grad.clone() for name, weight in ppo.network.named_parameters()}
            losses = DirectGradient(ppo.network, ppo.stack, ppo.settings)(*given)
            for name, weight in ppo.network.named_parameters():
                assert (weight.grad - expected[name]).norm() <= 1e-3 * expected[name].norm(), name
            moved.update(name for name, gradient in expected.items() if gradient.any())
            torch.testing.assert_close(losses, expected_losses, atol=1e-5, rtol=1e-4)
            drifts.append(losses["kl"])
            return losses

        ppo.find_gradient = both
        for _ in range(4):
            loop.run_round(10**9)
    assert moved == set(loop.weights())
    assert len(drifts) >= 10 and max(drifts) > 0.02


def test_auto_takes_cuda_when_there_is_one(monkeypatch):
    for gpus, kind in ((0, "cpu"), (1, "cuda")):
        monkeypatch.setattr(torch.cuda, "is_available", lambda gpus=gpus: gpus > 0)
        monkeypatch.setattr(torch.cuda, "device_count", lambda gpus=gpus: gpus)
        assert pick_device("auto").type == kind
    with pytest.raises(InputError, match="finds 1 GPUs"):
        pick_device("cuda:1")


class Barren:
    def __init__(self, level, seed):
        self._rng = np.random.default_rng(seed)
        self.observation, self.steps = {"noise": self._rng.normal(size=8)}, 0

    def act(self, action):
        self.observation, self.steps = {"noise": np.eye(8)[action] + self._rng.normal(size=8) / 9}, self.steps + 1
        return 0, End.TIMED_OUT * (self.steps == 20)


@pytest.mark.parametrize("seed", range(3))
def test_with_no_reward_the_policy_does_not_drift(seed):
    student = {"slots": 16, "rollout": 16, "minibatch": 64, "learning_rate": 3e-3, "entropy": 0.01}
    student |= {"network_options": {"width": 16, "memory_size": 4}}
    space = ToySpace(Spec({"noise": ((8,), "float32")}, 4), Barren)
    with open_loop("gymnasium", levels=space, student=student, teacher=Fixed(Task(0)), seed=seed) as loop:
        entropies = [loop.run_round(10**9).losses["entropy"] for _ in range(25)]
    assert min(entropies[15:]) > 0.95 * np.log(4)


def test_a_student_really_learns_in_minihack():
    teacher = Fixed(Task(hall("@..>", max_steps=8)), Task(hall(">..@", max_steps=8)))
    with open_loop("dungeon", "student.slots=16", "student.rollout=32", "workers=1", teacher=teacher) as loop:
        for _ in range(20):
            loop.run_round(10**9)
    rates = [result.solve_rate for result in teacher.results]
    assert np.mean(rates[:40]) < 0.2 and np.mean(rates[-100:]) > 0.9
