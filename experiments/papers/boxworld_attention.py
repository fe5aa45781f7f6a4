"""Draws docs/attention.png: where a relational student's attention goes, along a chain of keys that it solves.

python experiments/papers/boxworld_attention.py RUN

At a fork, the held key opens two boxes. For each head, this also stores how often the solution's lock after next
attends more to the box that holds its key than to the distractor. Chance is a half.
"""

import json
import sys
from pathlib import Path
from typing import Any

import jax
import numpy as np
from matplotlib.figure import Figure

import ued
from ued.analysis.evaluating.agents import find_agent
from ued.config.layers import load_stored_config
from ued.core.seeds import stream
from ued.core.world import no_actions
from ued.levels.boxworld import BoxLevel
from ued.levels.boxworld.level import PALETTE, WALL, Box
from ued.worlds.stepped import SteppedWorld

EXPERIMENTS = Path(__file__).parents[1]
LEVELS = 200
BOXES = 4


def boards_with_a_new_key(level: BoxLevel, agent: Any, world: SteppedWorld) -> list[np.ndarray]:
    """One for each key of the solution, or none if the student loses."""
    agent.reset()
    step = world.step(no_actions(world.spec, 1), {0: (level, 0)})
    boards = []
    had_key = False
    while not step.ends[0]:
        board = world.observation["pixels"][0].copy()
        has_key = (board[0, 0] != PALETTE[WALL]).any()
        if has_key and not had_key:
            boards.append(board)
        had_key = has_key
        step = world.step(np.array([agent.act({"pixels": board})]), {})
    return boards if step.ends[0] == ued.End.SOLVED else []


def lock_of(box: Box, size: int) -> int:
    """Its number among the entities."""
    return box.y * size + box.x + 1


def draw(level: BoxLevel, boards: list[np.ndarray], maps: np.ndarray) -> Figure:
    """maps: [board, attending, attended]"""
    figure = Figure(figsize=(2.6 * (BOXES - 1), 2.9), layout="constrained")
    for opened, axes in enumerate(figure.subplots(1, BOXES - 1)):
        axes.imshow(boards[opened], extent=(-1.5, level.size + 0.5, level.size + 0.5, -1.5))
        axes.set_title(f"With key {opened + 1} in hand")
        axes.set_axis_off()
        box = level.solution[opened + 2]
        weights = maps[opened, lock_of(box, level.size)]
        for entity in np.flatnonzero(weights > 0.1).tolist():
            y, x = divmod(entity, level.size)
            style = {"arrowstyle": "-|>", "color": "black", "lw": 2.5 * weights[entity]}
            axes.annotate("", (x, y), (box.x + 1, box.y), arrowprops=style)
        for distractor in level.distractors:
            axes.plot(distractor.x, distractor.y, "x", color="black", markersize=10)
    return figure


def main(folder: str) -> None:
    space = load_stored_config(ued.Run(folder).config).make_space()
    world = SteppedWorld(space.make_rules(), 1)
    agent = ued.load_agent(folder)
    player = find_agent(folder).player
    policy: Any = player.make_policy(world.spec, 1)
    policy.load(player.weights, np.zeros((1, 0), np.float32))
    attend = jax.jit(jax.vmap(lambda board: policy.attention({"pixels": board[None]}, 0)[0][0]))
    rng = stream(0, "attention")
    solved = []
    is_right = []
    for level in (space.generate(rng, BOXES, 1, 0) for _ in range(LEVELS)):
        fork = [box.content for box in level.solution].index(level.distractors[0].lock)
        if fork + 1 < BOXES and (boards := boards_with_a_new_key(level, agent, world)):  # else it shows the gem
            maps = np.asarray(attend(np.array(boards)))  # [board, head, attending, attended]
            solved.append((level, boards, maps))
            weights = maps[fork, :, lock_of(level.solution[fork + 2], level.size)]
            right, wrong = (lock_of(box, level.size) for box in (level.solution[fork + 1], level.distractors[0]))
            is_right.append(weights[:, right] > weights[:, wrong])
    shares = np.mean(is_right, 0)
    figures = {"forks": len(solved), "heads": shares.round(4).tolist()}
    (EXPERIMENTS / "results" / "boxworld-attention.json").write_text(json.dumps(figures) + "\n")
    level, boards, maps = solved[0]
    draw(level, boards, maps[:, shares.argmax()]).savefig(EXPERIMENTS.parent / "docs" / "attention.png", dpi=90)


if __name__ == "__main__":
    main(*sys.argv[1:])
