"""What a step of our loop costs, over a bare PPO loop that is compiled whole: python experiments/bare_ppo.py

Both have the preset's environment, network and settings, and take turns as they learn. Ours has its teacher and logs.
"""

import json
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnax
import jax
import jax.numpy as jnp
import optax

import ued
from ued.config import Config, load_config
from ued.core.seeds import stream
from ued.students.jax.model import Model

ENVIRONMENTS, STEPS, UPDATES_A_TURN = ("Breakout-MinAtar", "Pendulum-v1", "CartPole-v1"), 1_000_000, 10
RESULTS = Path(__file__).parent / "results" / "bare-ppo.json"


def bare_loop(config: Config) -> Callable[[], None]:
    """Each call makes UPDATES_A_TURN updates, in one compiled function."""
    settings, (env, params) = config.student, gymnax.make(config.levels["env"])
    model, slots = Model(config.make_network, config.make_space().make_rules().spec), settings.slots
    optimiser = optax.chain(optax.clip_by_global_norm(settings.max_gradient_norm), optax.adam(settings.learning_rate))

    def look(weights: Any, seen: jax.Array) -> Any:
        return model(weights, {"observation": seen[None]}, jnp.zeros((len(seen), 0)), jnp.zeros((1, len(seen)), bool))

    def loss(weights: Any, batch: Any) -> jax.Array:
        seen, actions, old, advantages, targets = batch
        policy, values, _ = look(weights, seen)
        ratio = jnp.exp(policy.log_probability(actions[None])[0] - old)
        gain = jnp.minimum(ratio * advantages, ratio.clip(1 - settings.clip, 1 + settings.clip) * advantages)
        errors = jnp.square((values[0] - targets) / model.spec.return_scale)
        return (settings.value_weight * errors - gain - settings.entropy * policy.entropy()[0]).mean()

    def update(carry: Any, key: jax.Array) -> Any:
        weights, moments, game = carry
        for_play, for_order = jax.random.split(key)

        def tick(game: Any, key: jax.Array) -> Any:
            (seen, state), (for_action, for_env) = game, jax.random.split(key)
            policy, values, _ = look(weights, seen)
            actions = policy.sample(model.distribution.noise(for_action, (1, slots, model.spec.actions)))
            step = jax.vmap(env.step, (0, 0, 0, None))
            *game, rewards, terminated, truncated, _ = step(jax.random.split(for_env, slots), state, actions[0], params)
            row = seen, actions[0], policy.log_probability(actions)[0], values[0], rewards, terminated | truncated
            return tuple(game), row

        def earlier(later: Any, row: Any) -> Any:
            (advantage, following), (value, reward, done) = later, row
            advantage = reward - value + settings.gamma * ~done * (following + settings.gae_lambda * advantage)
            return (advantage, value), advantage

        def gradient_step(student: Any, chosen: jax.Array) -> Any:
            gradients = jax.grad(loss)(student[0], jax.tree.map(lambda column: column[chosen], data))
            changes, moments = optimiser.update(gradients, student[1])
            return (optax.apply_updates(student[0], changes), moments), None

        game, (*taken, values, rewards, done) = jax.lax.scan(tick, game, jax.random.split(for_play, settings.rollout))
        last = jnp.zeros(slots), look(weights, game[0])[1][0]
        raw = jax.lax.scan(earlier, last, (values, rewards, done), reverse=True)[1]
        columns = *taken, (raw - raw.mean()) / (raw.std() + 1e-8), raw + values
        data = jax.tree.map(lambda column: column.reshape(raw.size, *column.shape[2:]), columns)
        orders = jax.vmap(lambda key: jax.random.permutation(key, raw.size))(
            jax.random.split(for_order, settings.epochs)
        )
        student = jax.lax.scan(gradient_step, (weights, moments), orders.reshape(-1, settings.minibatch))[0]
        return (*student, game), None

    @jax.jit
    def turn(carry: Any, key: jax.Array) -> Any:
        key, *keys = jax.random.split(key, UPDATES_A_TURN + 1)
        return jax.lax.scan(update, carry, jnp.stack(keys))[0], key

    def run() -> None:
        state[:] = jax.block_until_ready(turn(*state))

    key, weights = jax.random.key(0), model.initial_weights(stream(0, "bare"))
    state = [(weights, optimiser.init(weights), jax.vmap(env.reset)(jax.random.split(key, slots))), key]
    run(), run()  # the second call has the types of all later ones
    return run


def measure(name: str) -> dict[str, float]:
    keys = "gymnax", f"levels.env={name}", f"steps={STEPS}", "eval.episodes=0"
    config = load_config(*keys)
    bare, steps_a_turn = bare_loop(config), UPDATES_A_TURN * config.student.slots * config.student.rollout
    turns, last = [], {"steps": 0, "time": 0.0}

    def take_turn(row: dict[str, Any]) -> None:
        if (played := row["steps"] - last["steps"]) >= steps_a_turn:
            middle = time.perf_counter()
            bare()
            after = time.perf_counter()
            turns.append((played / (middle - last["time"]), steps_a_turn / (after - middle)))
            last.update(steps=row["steps"], time=after)

    with tempfile.TemporaryDirectory() as folder:
        ued.train(*keys, out=folder, callback=take_turn, progress=False)
    ours, theirs = zip(*turns[1:], strict=True)  # the first compiles
    cost = statistics.median(bare / own for own, bare in turns[1:])
    return {"ours": round(statistics.median(ours)), "bare": round(statistics.median(theirs)), "cost": round(cost, 2)}


if __name__ == "__main__":
    RESULTS.write_text(json.dumps({name: measure(name) for name in ENVIRONMENTS}, indent=1) + "\n")
    print(RESULTS.read_text())
