"""A shipped student in stock NetHackChallenge-v0, as a Valkyrie. That environment cannot be seeded.

python experiments/stock_nle.py [AGENT] [GAMES] > experiments/results/stock-nle.json
"""

import json
import sys

import gymnasium
import nle  # noqa: F401  # registers its environments

import ued
from ued.benchmarks.summary import summarise
from ued.envs import wrap_nle
from ued.nethack.record import Status
from ued.nethack.start import VALKYRIE

MAX_ACTIONS = 5000  # as in the suite `nethack`


def main(name: str = "pretrained", count: str = "256") -> None:
    agent, games = ued.load_agent(name), []
    with wrap_nle(gymnasium.make("NetHackChallenge-v0", character=VALKYRIE), agent) as env:
        for seed in range(int(count)):
            (observation, _), depth, is_over = env.reset(), 1, False
            agent.reset(seed)
            for _ in range(MAX_ACTIONS):
                observation, _, terminated, truncated, _ = env.step(agent.act(observation))
                depth = max(depth, int(observation["status"][Status.DEPTH]))
                if is_over := terminated or truncated:
                    break
            games.append({"depth": depth, "end": "died" if is_over else "timed_out"})
    print(json.dumps({name: summarise(games)}, indent=1))


if __name__ == "__main__":
    main(*sys.argv[1:])
