"""Checkpoints of earlier formats, brought up to date as they are loaded. The files themselves are never changed.

Format 1 named every class by its module and stored its attributes as they were. It is migrated in two halves: its
tree is first given today's tags, and the loop's state, once loaded as plain data, is then rearranged.
"""

import importlib
from collections import deque
from typing import Any

import numpy as np

from ued.core import End, Episode, Task
from ued.core.rule_versions import FIRST_RULES
from ued.core.saved import CLASSES, declared_fields
from ued.core.seeds import stream, training_seed
from ued.rollouts.assignments import Assignment
from ued.rollouts.queued import Queue

Arrays = list[np.ndarray]

_TAGS = {
    "ued.core.episodes:End": "end",
    "ued.core.episodes:Episode": "episode",
    "ued.core.tasks:Result": "result",
    "ued.core.tasks:Task": "task",
    "ued.levels.boxworld.level:BoxLevel": "boxworld-level",
    "ued.levels.fullgame.space:FullGame": "nethack-game",
    "ued.levels.maze.level:MazeLevel": "maze-level",
    "ued.levels.minihack.des.files:DesLevel": "des-level",
    "ued.levels.minihack.level:GridLevel": "grid-level",
    "ued.levels.minihack.level:Placed": "placed-thing",
    "ued.levels.minihack.level:Room": "room",
    "ued.levels.mix:Mixed": "mixed-level",
    "ued.levels.racing.track:Track": "racing-track",
    "ued.nethack.start:Hero": "hero",
    "ued.teachers.accel:Accel": "accel",
    "ued.teachers.buffer:LevelBuffer": "level-buffer",
    "ued.teachers.designer:Design": "design",
    "ued.teachers.designer:Designer": "designer",
    "ued.teachers.designer:_Network": "designer-network",
    "ued.teachers.learning_progress:LearningProgress": "learning-progress",
    "ued.teachers.mixture:Committee": "committee",
    "ued.teachers.mixture:Mixture": "mixture",
    "ued.teachers.paired:Minimax": "minimax",
    "ued.teachers.paired:Paired": "paired",
    "ued.teachers.pending:Pending": "pending",
    "ued.teachers.randomisation:DomainRandomisation": "randomisation",
    "ued.teachers.relay:Relay": "relay",
    "ued.teachers.repaired:Repaired": "repaired",
    "ued.teachers.replay:PrioritisedLevelReplay": "plr",
    "ued.teachers.replay:RobustLevelReplay": "robust-plr",
    "ued.teachers.sfl:SamplingForLearnability": "sfl",
    "ued.teachers.staged:Staged": "staged",
    "ued.training.chronicle:Chronicle": "curriculum-log",
    "ued.training.metrics:Tally": "metric-means",
}
_MOVED = {
    "ued.levels.minihack.des.files:DesLevel": "ued.levels.minihack.des_level:DesLevel",
    "ued.levels.fullgame.space:FullGame": "ued.levels.fullgame:FullGame",
    "ued.training.chronicle:Chronicle": "ued.runs.curriculum_log:CurriculumLog",
    "ued.training.metrics:Tally": "ued.runs.metrics:MetricMeans",
}
_RETIRED = ("ued.training.", "ued.students.")  # where the loop's own classes were, which are loaded as dictionaries


def retag_format_1(node: Any, arrays: Arrays) -> Any:
    if not isinstance(node, dict):
        return [retag_format_1(item, arrays) for item in node] if isinstance(node, list) else node
    node = {key: _retag_part(key, value, arrays) for key, value in node.items()}
    if "enum" in node:
        node["class"] = node.pop("enum")
    if ":" in node.get("sequence", ""):  # a named tuple
        node["class"] = node.pop("sequence")
    path = node.get("class", "")
    if path in _TAGS:
        node |= {"tag": _TAGS[path], "class": _MOVED.get(path, path)}
    elif path.startswith(_RETIRED) and "state" in node:
        return node["state"]
    elif path.startswith(_RETIRED) and "attributes" in node:
        return {"id": node["id"], "mapping": "dict", "items": list(node["attributes"].items()), "factory": None}
    if "attributes" in node:
        _add_later_fields(node, arrays)
        node |= _name_fields(node)
    return node


def _add_later_fields(node: dict[str, Any], arrays: Arrays) -> None:
    attributes = node["attributes"]
    if node.get("tag") == "episode":
        attributes["won"] = False
    elif node.get("tag") == "level-buffer":
        attributes["capacity"] = len(arrays[attributes["_scores"]["array"]])
        attributes["best_argument"] = "best_return" if attributes.pop("_wants_best_return") else None


def _name_fields(node: dict[str, Any]) -> dict[str, Any]:
    """Each of our fields has the name that its attribute had, less any leading underscore. Others are a user's."""
    declared: dict[str, str] = {}
    if "tag" in node:
        importlib.import_module(node["class"].partition(":")[0])
        declared = declared_fields(CLASSES[node["tag"]])
    names = {name: name.lstrip("_") if name.lstrip("_") in declared else name for name in node["attributes"]}
    return {
        "attributes": {names[name]: item for name, item in node["attributes"].items()},
        "declared": [name for name in names.values() if name in declared],
    }


def _retag_part(key: str, value: Any, arrays: Arrays) -> Any:
    if key == "attributes":
        return {name: retag_format_1(item, arrays) for name, item in value.items()}
    return value if key == "json" else retag_format_1(value, arrays)


def rearrange_format_1(state: dict[str, Any]) -> dict[str, Any]:
    loop = state["loop"]
    if "lanes" in loop:
        loop = _compiled_loop(loop)
    elif "roster" in loop:
        loop = _stepped_loop(loop)
    return {
        "rules": FIRST_RULES,
        "teacher": state["teacher"],
        "loop": loop,
        "means": state["tally"],
        "curriculum": state["chronicle"],
        "seconds": state["seconds"],
        "logged": state.get("logged", (loop["steps"], state["seconds"])),
        "unlogged": state.get("unlogged"),
    }


def _under_way(task: Task[Any], seed: int, finished: list[Episode], columns: dict[str, np.ndarray]) -> Assignment:
    """A task with these episodes behind it, and these steps of the next."""
    assignment = Assignment(task, seed - len(finished), finished=len(finished))
    for episode in finished:
        assignment.next_play().episode = episode
    play = assignment.next_play()
    if len(columns["reward"]):
        play.extend(columns)
    return assignment


def _seat(roster: dict[str, Any], slot: int, end: int) -> Assignment:
    seat = roster["seats"][slot]
    actions, rewards, values, entropies = roster["traces"][:, slot, : roster["lengths"][slot]]
    columns = {"action": actions.astype(np.int64), "reward": rewards, "value": values, "entropy": entropies}
    assignment = _under_way(seat["task"], seat["seed"], seat["finished"], columns)
    if end:  # its final state had not been valued yet, so the state before stands in
        assignment.plays[-1].finish(End(end), float(values[-1]), roster["gamma"], roster["gae_lambda"])
        assignment.finished += 1
    return assignment


def _stepped_loop(loop: dict[str, Any]) -> dict[str, Any]:
    groups, students = [loop, *loop.get("other_groups", ())], loop["students"]
    rosters, rng = [group["roster"] for group in groups], loop["roster"]["rng"]
    queues: list[Queue] = []
    waiting: deque[Assignment] = deque()
    complete = []
    for group, roster in zip(groups, rosters, strict=True):
        for slot, end in enumerate(group["slots"][4].tolist()):
            queues.append(deque())
            if slot not in roster["seats"]:
                continue
            assignment = _seat(roster, slot, end)
            if not end:
                queues[-1].append((assignment, assignment.plays[-1]))
            if assignment.unplaced:
                waiting.append(assignment)
            elif assignment.is_complete:
                complete.append(assignment)
    waiting += [Assignment(task, training_seed(rng)) for roster in rosters for task in roster["queue"]]
    owners = np.concatenate([group["slots"][3] for group in groups])
    memories = np.array([students[owner]["memory"][slot].numpy() for slot, owner in enumerate(owners)])
    batch = {"waiting": waiting, "queues": queues, "complete": complete, "depth": 2, "memories": memories}
    return {
        "tasks": {"rng": rng, **{key: sum(each[key] for each in rosters) for key in ("refused", "refused_in_a_row")}},
        "scheduler": {"batches": {None: batch}, "waited": {None: 0}},
        "collector": {"set_aside": [group.get("set_aside", []) for group in groups]},
        "learner": {"students": [_student(student) for student in students]},
        "steps": loop["steps"],
        "learned_steps": loop["learned_steps"],
        "under_way": None,
    }


def _student(student: dict[str, Any]) -> dict[str, Any]:
    renamed = {"anchor_memory": "reference_memory"}
    return {renamed.get(key, key): value for key, value in student.items() if key != "memory"}


def _compiled_loop(loop: dict[str, Any]) -> dict[str, Any]:
    batches = {}
    for kind, lane in loop["lanes"].items():
        placed = {}
        for slot, seat in lane["seats"].items():
            columns = dict(zip(("reward", "value", "entropy"), seat["unfinished"], strict=True))
            placed[slot] = _under_way(seat["task"], 0, seat["finished"], columns)
        batches[kind] = {"waiting": deque(Assignment(task, 0) for task in lane["queue"]), "placed": placed}
    lanes, rng = loop["lanes"], loop["rng"].bit_generator.state
    return {
        "tasks": {"rng": stream(0, "seeds"), "refused": 0, "refused_in_a_row": 0},  # these worlds use no seed
        "scheduler": {"batches": batches, "waited": {kind: lane["waited"] for kind, lane in lanes.items()}},
        "collector": {"levels": {kind: lanes[kind]["levels"] for kind in lanes}, "games": loop["games"], "rng": rng},
        "learner": {"students": loop["students"], "rng": rng},
        "steps": loop["steps"],
        "learned_steps": loop["learned_steps"],
        "under_way": None,
    }
