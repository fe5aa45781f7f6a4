"""Battles: their space, their faithfulness to SMAX, and the networks that command units."""

import json
import sys

import jax
import numpy as np
import pytest
from helpers import FOR_ANY_SPACE
from loops import assert_trains

import ued
from ued.core.world import Spec
from ued.levels.skirmish import Battle, Skirmish, Unit
from ued.levels.skirmish.level import KINDS
from ued.levels.skirmish.space import HELD_OUT, SMAX_SUITES, is_held_out
from ued.students.jax.distributions import PerUnit
from ued.students.jax.model import Model
from ued.students.jax.units import PooledUnits, RelationalUnits

pytestmark = pytest.mark.slow

TINY = (
    "skirmish",
    "teacher.name=dr",
    "levels.min_units=1",
    "levels.max_units=2",
    "student.slots=8",
    "student.minibatch=256",
    "student.epochs=1",
)


def test_a_battle_is_smaxs_own_even_in_a_larger_world():
    streams = sys.stdout, sys.stderr
    from ued.levels.skirmish import rules, smax
    from ued.levels.skirmish.rules import scenario_battle

    assert (sys.stdout, sys.stderr) == streams
    env, ours = smax.HeuristicEnemySMAX(scenario=smax.map_name_to_scenario("3m")), rules.rules_for(3, 4, 0.5)
    start = jax.jit(lambda key: smax.GameState(env._env.reset(key)[1], env.get_enemy_policy_initial_state(key)))
    theirs = jax.jit(
        lambda key, state, orders: env.step_env(key, state, dict(zip(env.agents, orders, strict=True)))[1:4]
    )
    step, look, wins = jax.jit(ours.step), jax.jit(ours.observe), set()
    for seed in range(8):
        level, key = ours.encode(scenario_battle("3m", seed)), jax.random.key(seed)
        state, expected, total = ours.reset(key, level), start(key), 0
        for key in jax.random.split(jax.random.key(seed), 200):
            mask = np.asarray(look(level, state)["mask"])
            assert mask[:, :8].tolist() == [row.tolist() for row in env.get_avail_actions(expected).values()]
            orders = np.where(mask[:, 5:].any(1) & (seed > 0), 5 + mask[:, 5:].argmax(1), np.where(mask[:, 1], 1, 4))
            state, reward, terminated, truncated, won = step(key, level, state, orders)
            expected, rewards, dones = theirs(jax.random.split(key)[0], expected, orders)
            np.testing.assert_allclose(state.state.unit_positions[:6], expected.state.unit_positions, atol=1e-4)
            assert state.state.unit_health[:6].tolist() == expected.state.unit_health.tolist()
            reward -= won * 0.5 * expected.state.unit_health[:3].sum() / (3 * 45)
            assert abs(reward - rewards["ally_0"]) < 1e-5 and terminated | truncated == dones["__all__"]
            total += float(reward)
            if dones["__all__"]:
                break
        assert bool(won) == (total == pytest.approx(2))
        wins.add(bool(won))
    assert wins == {False, True}


def test_the_held_out_armies_are_smaxs_and_no_level_has_them():
    from ued.levels.skirmish import smax

    assert list(KINDS) == smax.SMAX().unit_type_names
    for name in SMAX_SUITES["smax"] + SMAX_SUITES["smax-large"]:
        scenario = smax.map_name_to_scenario(name)
        kinds = tuple(KINDS[kind] for kind in scenario.unit_types.tolist())
        armies = kinds[: scenario.num_allies], kinds[scenario.num_allies :]
        assert scenario.smacv2_unit_type_generation or HELD_OUT[name] == armies
    space, rng = Skirmish(3, 3), np.random.default_rng(0)
    near = Battle([("marine", 9, 9)] * 3, [("marine", 20, 20)] * 2 + [("zealot", 20, 22)])
    levels = [space.sample(rng) for _ in range(300)] + [space.mutate(near, rng) for _ in range(300)]
    assert not any(map(is_held_out, [*levels, space.design([0] * len(space.design_choices))]))
    assert is_held_out(Battle(near.allies, near.allies))


def test_an_edit_adds_removes_changes_or_moves_one_unit():
    space, rng, edits = Skirmish(1, 5), np.random.default_rng(0), set()
    level = space.simplest(rng)
    for _ in range(300):
        before, level = level, space.mutate(level, rng)
        ((side, old, new),) = (
            (side, *pair)
            for side, pair in enumerate([(before.allies, level.allies), (before.enemies, level.enemies)])
            if pair[0] != pair[1]
        )
        assert len(set(new) - set(old)) <= 1 and 1 <= len(new) <= 5 and all(2 <= x <= 30 for u in new for x in u[1:])
        edits.add((side, len(new) - len(old), [unit.kind for unit in old] == [unit.kind for unit in new]))
    assert len(edits) == 8 and Battle.from_json(json.loads(json.dumps(level.to_json()))) == level
    with pytest.raises(ued.LevelError, match="Did you mean 'marine'"):
        Battle([Unit("marin", 1, 1)], level.enemies)


def test_the_orders_of_all_units_are_one_action():
    policy = PerUnit(np.log(np.array([[0.5, 0.25, 0.25], [0.1, 0.9, 1e-30]], np.float32)))
    assert policy.log_probability(np.array([1, 1])).item() == pytest.approx(np.log(0.25 * 0.9))
    assert policy.entropy().item() == pytest.approx(1.5 * np.log(2) - 0.1 * np.log(0.1) - 0.9 * np.log(0.9))


def model_for(network, allies, enemies):
    count = allies + enemies
    shapes = {
        "entities": ((count, 17), "float32"),
        "pairs": ((count, count, 8), "float32"),
        "present": ((count,), "bool"),
    }
    return Model(network, Spec(shapes, 5 + enemies, units=allies))


@pytest.mark.parametrize("network", [RelationalUnits, PooledUnits])
def test_a_network_ignores_the_order_of_units_and_those_that_are_not_there(network):
    small, large, rng = model_for(network, 2, 2), model_for(network, 3, 3), np.random.default_rng(0)
    weights = {name: rng.normal(0, 0.3, shape).astype(np.float32) for name, shape in small.shapes.items()}
    entities, pairs, kept = rng.normal(size=(6, 17)), rng.normal(size=(6, 6, 8)), np.array([1, 0, 5, 3])

    def outputs(model, *arrays):
        seen = {key: array[None, None] for key, array in zip(model.keys, arrays, strict=True)}
        run = jax.jit(lambda: model.network(weights)(seen, np.zeros((1, 0)), np.ones((1, 1), bool))[:2])
        return [np.asarray(output[0, 0]) for output in run()]

    logits, value = outputs(large, entities, pairs, np.isin(range(6), kept))
    expected_logits, expected_value = outputs(small, entities[kept], pairs[kept][:, kept], np.ones(4, bool))
    np.testing.assert_allclose(logits[[1, 0]][:, [0, 1, 2, 3, 4, 7, 5]], expected_logits, atol=1e-4)
    assert value == pytest.approx(expected_value, abs=1e-4)


def test_the_control_has_as_many_weights():
    relational, pooled = (
        sum(map(np.prod, model_for(kind, 2, 2).shapes.values())) for kind in (RelationalUnits, PooledUnits)
    )
    assert relational == pytest.approx(pooled, rel=0.01)


@pytest.mark.parametrize("teacher", [*FOR_ANY_SPACE, "frontier"])
def test_every_teacher_trains(teacher):
    assert_trains(TINY, teacher)


def test_a_run_reports_its_attention_and_replays_and_the_script_beats_chance(cli, tmp_path):
    cli("train", *TINY, "steps=1", "eval={suites: [seen], episodes: 8, curve_points: 0}", "--out", "run")
    run = ued.Run(tmp_path / "run")
    assert run.report_file.read_text().count('alt="An attention map"') == 8
    assert run.report_file.read_text().count('alt="A replay" src="data:image/gif;base64,R0lGOD') == 4
    shown = json.loads(run.attention_file.read_text())["examples"][0]["maps"][0]
    assert sum(share for *_, share in shown["received"]) == pytest.approx(1, abs=0.01)
    assert "Game 1 of seen" in cli("replay", "run", "--game", 1, "--gif", "game.gif").stdout
    easy = Battle([("hydralisk", 8, 16), ("hydralisk", 8, 18)], [("zergling", 24, 16), ("marine", 24, 18)])
    script, chance = (
        ued.evaluate(agent, [easy], episodes=8)["summary"]["solved"] for agent in ("smax-script", "random")
    )
    assert script == 1 > chance
