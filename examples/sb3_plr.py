"""Stable-Baselines3's PPO learns under our PLR teacher: python examples/sb3_plr.py [STEPS]"""

import sys

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO

from ued.envs import CurriculumEnv


class ReportValues(gymnasium.Wrapper):
    """Tells the teacher what the critic makes of each observation, and scales the bytes to 0..1."""

    def __init__(self, env):
        super().__init__(env)
        self.observation_space = gymnasium.spaces.Box(0, 1, (gymnasium.spaces.flatdim(env.observation_space),))
        self.policy = None

    def see(self, observation):
        flat = gymnasium.spaces.flatten(self.env.observation_space, observation).astype(np.float32) / 255
        with torch.no_grad():
            self.env.report_values(self.policy.predict_values(self.policy.obs_to_tensor(flat)[0]))
        return flat

    def reset(self, **options):
        observation, info = self.env.reset(**options)
        return self.see(observation), info

    def step(self, action):
        observation, *outcome = self.env.step(action)
        return self.see(observation), *outcome


torch.set_num_threads(1)
levels = {"name": "lava", "size": 5, "min_density": 0.0, "max_density": 0.5}
teacher = {"name": "plr", "score": "l1", "capacity": 100}
with ReportValues(CurriculumEnv("lava", ["directions", "vitals"], levels=levels, teacher=teacher)) as env:
    model = PPO("MlpPolicy", env, n_steps=512, learning_rate=1e-3, seed=0, device="cpu")
    env.policy = model.policy
    model.learn(int(sys.argv[1]) if len(sys.argv) > 1 else 30_000)
    buffer = env.unwrapped.teacher.buffer
    print(f"solved {np.mean(model.ep_success_buffer):.0%} of the last episodes")
    print(f"{len(buffer)} levels in the buffer; the highest value error, {buffer.scores.max():.3f}, is on:")
    print(buffer.levels[buffer.scores.argmax()])
