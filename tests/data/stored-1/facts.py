"""What a restored run holds, as plain data. `make.py` wrote the same facts from the live objects of each run."""

import zlib

import numpy as np

from ued.worlds.traits import fingerprint


def checksum(*arrays):
    return zlib.crc32(b"".join(np.ascontiguousarray(array).tobytes() for array in arrays))


def of_task(task):
    parent = None if task.parent is None else fingerprint(task.parent)
    return [fingerprint(task.level), bool(task.learn), int(task.student), int(task.episodes), task.tag, parent]


def of_optimiser(optimiser):
    moments = optimiser.state_dict()["state"].values()
    return checksum(*(each[name] for each in moments for name in ("step", "exp_avg", "exp_avg_sq")))


def of_network(network):
    return checksum(*network.state_dict().values())


def of_buffer(buffer):
    return {
        "levels": [fingerprint(level) for level in buffer.levels],
        "scores": buffer.scores.tolist(),
        "probabilities": buffer.probabilities().round(9).tolist(),
        "temperature": buffer.temperature,
    }


def of_teacher(teacher):
    held, facts = vars(teacher), {}
    if "buffer" in held:
        facts |= {"buffer": of_buffer(teacher.buffer), "results_seen": teacher.results_seen}
    if "buffers" in held:
        facts["buffers"] = [of_buffer(buffer) for buffer in teacher.buffers]
    if "designer" in held:
        designer = teacher.designer
        facts["designer"] = [of_network(designer.network), of_optimiser(designer.optimiser)]
        facts["paid"] = [[fingerprint(design.level), reward] for design, reward in designer.paid]
        facts["pending"] = [of_task(task) for task in teacher.pending.notes]
    if "kept" in held:
        facts["kept"] = [fingerprint(level) for level in teacher.kept]
        facts["searched"] = [[score, fingerprint(level)] for score, level in teacher.searched]
    if "fast" in held:
        facts["rates"] = [rates.tolist() for rates in (teacher.baseline, teacher.fast, teacher.slow)]
    if "committee" in held:
        facts["members"] = [of_teacher(member) for member in teacher.committee.members]
        facts["owners"] = [[of_task(task), list(notes)] for task, notes in teacher.committee.owners.notes.items()]
    if "stage" in held:
        facts["stage"] = [teacher.stage, teacher.steps_in_stage, list(teacher.recent)]
    if "notes" in held:
        facts["notes"] = [
            [fingerprint(level), note.visits, note.last_end.name] for level, note in teacher.notes.items()
        ]
        facts["latest"] = [[of_task(result.task), result.mean_return] for result in teacher.latest]
    return facts
