import json

import numpy as np
import pytest
from helpers import FOR_ANY_SPACE, QUICK_START, TINY
from safetensors.numpy import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import ued
from ued.rollouts.actor.collector import ActorCollector
from ued.runs.folder import locked
from ued.students.torch.learner import TorchLearner
from ued.training.loop import TrainingLoop
from ued.training.trainer import Trainer

pytestmark = pytest.mark.slow


def weights(run):
    return run.student_file.read_bytes()


@pytest.mark.parametrize("teacher", FOR_ANY_SPACE)
def test_every_teacher_trains(tmp_path, teacher):
    small = ["levels.max_rooms=1", "levels.width=14", "levels.height=9", "steps=4000"]
    run = ued.train(
        "dungeon", *TINY, *small, f"teacher.name={teacher}", *QUICK_START.get(teacher, ()), out=tmp_path / "run"
    )
    last = run.metrics[-1]
    assert 0 < last["learned_steps"] <= last["steps"]
    assert last["refused"] == 0
    assert any("value_loss" in row for row in run.metrics)


def test_one_seed_gives_one_student_with_any_number_of_workers(tmp_path):
    def train(name, *overrides):
        small = ("levels.max_rooms=2", "teacher.capacity=10", "steps=4000", "student.threads=2", "device=cpu")
        run = ued.train("dungeon", *TINY, *small, *overrides, out=tmp_path / name)
        assert run.metrics[-1]["learned_steps"] > 500
        return weights(run)

    first = train("one")
    assert train("two", "workers=2") == first
    assert train("other", "seed=1") != first


def test_robust_plr_leaves_the_weights_untouched_on_new_levels(tmp_path):
    runs = {
        (teacher, steps): ued.train(
            "lava", *TINY, steps=steps, teacher={"name": teacher, "capacity": 10**5}, out=tmp_path / f"{teacher}{steps}"
        )
        for teacher, steps in (("robust_plr", 1), ("robust_plr", 1000), ("plr", 1000))
    }
    untrained, robust, plain = map(weights, runs.values())
    assert robust == untrained != plain
    assert runs["robust_plr", 1000].metrics[-1]["learned_steps"] == 0


def test_a_budget_of_learned_steps_leaves_measuring_free(tmp_path, monkeypatch):
    config = ("lava", *TINY, "steps=600", "budget=learned", "teacher.name=robust_plr", "teacher.capacity=10")
    rates, update = [], TorchLearner.update
    monkeypatch.setattr(TorchLearner, "update", lambda *given: rates.append(given[-1]) or update(*given))
    run = ued.train(*config, "teacher.replay_probability=0.3", out=tmp_path / "run")
    *_, before, last = run.metrics
    assert before["learned_steps"] < 600 <= last["learned_steps"] < last["steps"] / 1.5
    assert 0.7 < max(rates) < 1  # the learning rate is annealed over the steps that count
    assert max(row["steps"] for row in ued.compare(run).curves()) == 600
    assert ued.resume(run).metrics == run.metrics
    with pytest.raises(ued.InputError, match="'budget' cannot change"):
        ued.resume(run, budget="played")

    played = ued.train("lava", *TINY, "steps=600", "teacher.name=dr", out=tmp_path / "played")
    with pytest.warns(UserWarning, match="three seeds"), pytest.warns(UserWarning, match="600 learned and 600 steps"):
        ued.compare(run, played)

    monkeypatch.setattr("ued.training.trainer.FREE_STEPS", 500)
    with pytest.raises(ued.InputError, match="learned from only 0 of"):
        ued.train(*config, "teacher.replay_probability=0", out=tmp_path / "endless")


class PowerCut(Exception):
    pass


@pytest.mark.parametrize("lag", [0, 1])
@pytest.mark.parametrize("teacher", ["accel", "repaired"])
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, monkeypatch, teacher, lag):
    config = ("lava", *TINY, f"teacher.name={teacher}", "teacher.capacity=10", "checkpoint_every=400")
    config += (f"student.lag={lag}",)
    unbroken = ued.train(*config, out=tmp_path / "unbroken")
    run_round = TrainingLoop.run_round

    def fail_late(loop, budget):
        if loop.steps > 1000:
            raise PowerCut
        return run_round(loop, budget)

    with monkeypatch.context() as patch, pytest.raises(PowerCut):
        patch.setattr(TrainingLoop, "run_round", fail_late)
        ued.train(*config, out=tmp_path / "broken")
    newest = max((tmp_path / "broken" / "checkpoints").iterdir())
    newest.write_bytes(newest.read_bytes()[:-9] + b"corrupted")
    with pytest.warns(UserWarning, match="damaged"):
        resumed = ued.resume(tmp_path / "broken", workers=2)
    assert weights(resumed) == weights(unbroken)

    def timeless(run):
        return [{key: value for key, value in row.items() if "second" not in key} for row in run.metrics]

    assert timeless(resumed) == timeless(unbroken)
    with pytest.raises(ued.InputError, match="'seed' cannot change"):
        ued.resume(resumed, seed=1)
    with locked(resumed), pytest.raises(ued.InputError, match="another process"):
        ued.resume(resumed)
    assert ued.resume(resumed, steps=2000).metrics[-1]["steps"] >= 2000


def test_training_plays_no_nethack_and_validation_changes_nothing(tmp_path, monkeypatch):
    orders, submit = [], ActorCollector.submit

    def note_and_submit(collector, weights, plan):
        submit(collector, weights, plan)
        orders.extend(collector._orders.values())

    monkeypatch.setattr(ActorCollector, "submit", note_and_submit)
    config = ("dungeon", *TINY, "teacher.name=dr", "levels.max_rooms=2")
    plain = ued.train(*config, out=tmp_path / "plain")
    assert orders and all(order.texts and order.start.seed >= 2**32 for order in orders)
    curves = ("eval.episodes=1", "eval.suites=[]", "eval.curve_suite=lava-val", "eval.curve_episodes=3")
    watched = ued.train(*config, *curves, out=tmp_path / "watched")
    assert sum("lava-val/solved" in row for row in watched.metrics) == 4
    assert weights(watched) == weights(plain)


def test_the_command_line_writes_the_run_folder(cli, tmp_path):
    done = cli("train", "lava", *TINY, "teacher.name=dr", "eval.episodes=6", "eval.curve_points=0", "--out", "run")
    assert "student" in done.stdout and "random" in done.stdout
    assert "steps/s" in done.stderr and "\x1b" not in done.stderr
    run = ued.Run(tmp_path / "run")
    files = {path.name for path in run.path.iterdir()}
    assert {"config.yaml", "metrics.jsonl", "student.safetensors", "checkpoints", "eval", "report.html"} <= files
    assert load_file(run.student_file)["policy.bias"].shape == (23,)
    events = EventAccumulator(str(run.path / "tensorboard")).Reload().Scalars("solve_rate")
    assert [event.value for event in events] == pytest.approx([row["solve_rate"] for row in run.metrics])
    again = json.loads(cli("eval", "run", "--suite", "lava-val", "--episodes", "4", "--json").stdout)
    assert again["games"] == run.evaluations["lava-val"]["games"][:4]

    before = weights(run)
    assert "never overwritten" in cli("train", "lava", "--out", "run", status=2).stderr
    assert weights(run) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "setps=3", "--out", "run"], "Did you mean 'steps'?"),
        (["train", "dungoen", "--out", "run"], "Did you mean 'dungeon'?"),
        (["train", "dungeon", "levels.name=gymnasium", "levels.env=CartPole-v1"], "cannot play 'nethack-val'"),
        (["eval", "randm"], "Did you mean 'random'?"),
        (["eval", "random", "--episodes", "0"], "episodes must be"),
        (["eval", "."], "cannot read a student"),
        (["resume", "."], "not a run folder"),
    ],
)
def test_bad_input_exits_with_status_2_and_leaves_nothing(cli, tmp_path, arguments, message):
    assert message in cli(*arguments, status=2).stderr
    assert not any(tmp_path.iterdir())


def test_a_nan_loss_stops_the_run_and_keeps_the_last_student(tmp_path, monkeypatch):
    monkeypatch.setattr(Trainer, "_passed", lambda *_: False)
    with pytest.raises(ued.UedError, match="NaN"):
        ued.train("lava", *TINY, "teacher.name=dr", "reward.step=1e38", out=tmp_path / "run")
    assert all(np.isfinite(array).all() for array in load_file(tmp_path / "run" / "student.safetensors").values())
