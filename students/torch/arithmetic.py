"""How long a student's matrix products would take if nothing else cost anything."""

import copy
import time

import torch
from torch.utils.flop_counter import FlopCounterMode

from ued.core.world import Spec
from ued.students.torch.devices import threads
from ued.students.torch.ppo import Ppo

_SIDES = {"cpu": 512, "cuda": 8192}  # of matrices that reach the device's best rate
_STEPS = 2, 64  # [time, slot]


def count_operations(student: Ppo, spec: Spec) -> tuple[float, float]:
    """Floating-point operations of one step: in the forward pass, and in the forward and backward passes."""
    network = copy.deepcopy(student.network).cpu()
    observation = {
        key: torch.zeros(*_STEPS, *shape, dtype=getattr(torch, kind)) for key, (shape, kind) in spec.observation.items()
    }
    memory, first = torch.zeros(_STEPS[1], network.memory_size), torch.zeros(_STEPS, dtype=torch.bool)
    with FlopCounterMode(display=False) as counter:
        logits, values, _ = network(observation, memory, first)
        forward = counter.get_total_flops()
        (logits.sum() + values.sum()).backward()
    return forward / first.numel(), counter.get_total_flops() / first.numel()


def best_rate(device: torch.device, precision: str) -> float:
    """Operations a second, in the quickest of a few large products on one core or one GPU."""
    side = _SIDES[device.type]
    matrix = torch.rand(side, side, device=device, dtype=torch.bfloat16 if precision == "bf16" else torch.float32)
    seconds = []
    with threads(1):
        for _ in range(10):
            began = time.perf_counter()
            (matrix @ matrix)[0, 0].item()
            seconds.append(time.perf_counter() - began)
    return 2 * side**3 / min(seconds)


def arithmetic_floors(student: Ppo, spec: Spec) -> dict[str, float]:
    """Seconds for one step that is learned from."""
    forward, both = count_operations(student, spec)
    rate = best_rate(student.device, student.settings.precision)
    return {"inference": forward / rate, "update": student.settings.epochs * both / rate}
