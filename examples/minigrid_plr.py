"""PLR picks the seeds of a MiniGrid task for our student: python examples/minigrid_plr.py OUT [STEPS]"""

import sys

import gymnasium
from minigrid.wrappers import OneHotPartialObsWrapper

import ued


def make_env():
    return OneHotPartialObsWrapper(gymnasium.make("MiniGrid-LavaGapS5-v0"))


steps = int(sys.argv[2]) if len(sys.argv) > 2 else 100_000
run = ued.train("gymnasium", out=sys.argv[1], steps=steps, levels={"env": make_env}, teacher="plr")
result = run.evaluations["unseen-val"]
print(f"solved {result['summary']['solved']:.0%} of unseen seeds; random play solves {result['random']['solved']:.0%}")
