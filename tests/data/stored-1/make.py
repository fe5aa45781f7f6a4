"""Made the runs beside it, with the code of commit 0b7934e. It reads that commit's internals, and runs on no other."""

import json
import shutil
from pathlib import Path

import facts
import numpy as np

import ued
from ued.training.trainer import Trainer

HERE = Path(__file__).parent.absolute()
SIZE = ("steps=1500", "workers=1", "snapshots=0", "student.slots=6", "student.rollout=32", "student.minibatch=96")
NETWORK = "student.network_options={width: 4, memory_size: 4}"
GAMES = "eval={episodes: 3, suites: [lava], curve_points: 0, random: false}"
ROOMS = ("levels.max_rooms=2", "levels.width=24", "levels.height=12")
MIXTURE = """teacher={name: mixture, teachers: [
    {name: accel, capacity: 4}, {name: learning_progress, size: 4, baseline_episodes: 1}, {name: dr, levels: skills}]}"""
STAGED = "teacher={name: staged, steps: 400, teachers: [dr, {name: robust_plr, capacity: 4}]}"
RUNS = {
    "relay": ("dungeon", *ROOMS, "teacher.capacity=6"),
    "paired": ("lava", "teacher.name=paired", "teacher.designer_batch=8", "levels.size=3"),
    "sfl": ("lava", "teacher={name: sfl, candidates: 8, episodes: 3, keep: 3, train_tasks: 20}"),
    "mixture": ("lava", MIXTURE),
    "two-groups": ("lava", STAGED, "student.groups=2", "levels.max_steps=4"),
    "bonus": ("lava", "teacher.name=dr", "student.bonus=counts", f"student.init={HERE}/sfl", "student.drift_penalty=1"),
    "users-teacher": ("lava", f"teacher.name={HERE}/teacher.py:Diary", "teacher.capacity=6"),
}
JAX = ("maze", "levels.size=4", "levels.walls=3", "levels.max_steps=50", "teacher.name=sfl", "teacher.candidates=6")


def of_slots(loop):
    slots = []
    for group in loop.groups:
        for slot in range(group.world.slots):
            seat = group.roster.seats.get(slot)
            slots.append(
                seat
                and {
                    "task": facts.of_task(seat.task),
                    "seed": seat.seed,
                    "finished": [len(episode) for episode in seat.finished],
                    "actions": group.roster.actions(slot).tolist(),
                    "end": int(group._ends[slot]),
                    "observation": facts.checksum(*(group.world.observation[key][slot] for key in ("crop", "vitals"))),
                }
            )
    return slots


def of_run(trainer):
    loop = trainer.loop
    found = {"steps": loop.steps, "learned_steps": loop.learned_steps, "levels": len(trainer._chronicle.fingerprints)}
    if loop.teacher is None:
        cloner = loop._cloner
        return found | {"students": [[facts.of_network(cloner.network), facts.of_optimiser(cloner.optimiser)]]}
    if trainer.config.backend == "jax":
        found["weights"] = facts.checksum(*loop.weights().values())
        found["in_play"] = [facts.fingerprint(level) for level in loop.levels_in_play()]
    else:
        found["students"] = [[facts.of_network(s.network), facts.of_optimiser(s.optimiser)] for s in loop.students]
        found["slots"] = of_slots(loop)
        owners = np.concatenate([group.owners for group in loop.groups])
        found["memories"] = [loop.students[owner].actor.memory[slot].tolist() for slot, owner in enumerate(owners)]
        found["waiting"] = [facts.of_task(task) for group in loop.groups for task in group.roster.queue]
        if curiosity := loop.students[0].curiosity:
            found["visits"] = [sorted(seen.values()) for seen in curiosity._visits]
    found["teacher"] = facts.of_teacher(loop.teacher)
    return found | {"next_tasks": [facts.of_task(task) for task in loop.teacher.propose(8)]}


def train_and_note(trainer, *arguments, train=Trainer.train):
    train(trainer, *arguments)
    (trainer.run.path / "facts.json").write_text(json.dumps(of_run(trainer)))


Trainer.train = train_and_note
for name, (preset, *keys) in RUNS.items():
    ued.train(preset, *SIZE, NETWORK, GAMES, *keys, out=HERE / name)
ued.train(*JAX, *SIZE, NETWORK, GAMES, "eval.suites=[unseen]", out=HERE / "jax-sfl")
KEYS = ["crop", "vitals", "directions", "neighbours"]
ued.record("scripted", None, *ROOMS, "levels.max_rooms=1", steps=1, observation_keys=KEYS, out=HERE / "games")
ued.imitate(HERE / "games", None, *ROOMS, *SIZE, NETWORK, GAMES, out=HERE / "imitation")

for config in HERE.glob("*/config.yaml"):
    run = ued.Run(config.parent)
    config.write_text(config.read_text().replace(str(HERE), "STORED"))
    shutil.rmtree(run.path / "tensorboard")
    for file in (run.report_file, run.provenance_file, *sorted(run.checkpoints.iterdir())[:-1]):
        file.unlink()
