"""PLR on Craftax-Classic, where a level is a world's seed: python examples/craftax_plr.py OUT [KEY=VALUE ...]

It needs: pip install '.[craftax,gymnax]'
"""

import sys

from craftax.craftax_classic.envs.craftax_symbolic_env import CraftaxClassicSymbolicEnvNoAutoReset

import ued


class Craftax(CraftaxClassicSymbolicEnvNoAutoReset):
    """It has gymnax's earlier interface, in which a death and the time limit are both `done`."""

    def is_truncated(self, state, params):
        return state.timestep >= params.max_timesteps

    def step_env(self, key, state, action, params):
        observation, state, reward, done, info = super().step_env(key, state, action, params)
        return observation, state, reward, done & ~self.is_truncated(state, params), info


if __name__ == "__main__":
    out, *keys = sys.argv[1:]
    settings = "steps=1M", "teacher.name=plr", "student.rollout=32", "student.epochs=2", "eval.curve_points=0"
    run = ued.train("gymnax", *settings, *keys, levels={"env": Craftax, "return_scale": 1}, out=out)
    unseen = run.evaluations["unseen-val"]
    print(f"Return in unseen worlds: {unseen['summary']['return']:.1f}, and at random {unseen['random']['return']:.1f}")
