"""A whole rollout as one compiled function, in which each slot plays its level again and again."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from ued.core import End
from ued.core.rules import Arrays, PlayableRules
from ued.core.world import RUNNING
from ued.students.jax.model import Model, Weights

_GROUPS = 16  # in which all slots would restart


class Games(NamedTuple):
    """What carries over to the next rollout, for each slot."""

    state: Any
    memory: Any
    first: Any
    timed_out: Any  # the slot holds the final state of its episode for one tick, so that it is valued


class Trace(NamedTuple):
    """What the host needs of a rollout: [time, slot], and one more time of `values`."""

    acted: Any
    rewards: Any
    ends: Any
    values: Any
    entropies: Any
    places: Any = None
    won: Any = None  # although it timed out


class Experience(NamedTuple):
    """What only the update needs, and so stays on the device. `memories` are those at each sequence's start."""

    observations: Any
    first: Any
    actions: Any
    log_probabilities: Any
    memories: Any


def _where(wanted: Array, fresh: Arrays, old: Arrays) -> Arrays:
    return jax.vmap(lambda one, *states: jax.tree.map(partial(jnp.where, one), *states))(wanted, fresh, old)


def _restart(rules: PlayableRules, levels: Arrays, state: Arrays, wanted: Array) -> Arrays:
    if not rules.is_random:
        return _where(wanted, jax.vmap(rules.restart)(levels, state), state)

    # A random start, such as a whole generated map, can cost many steps. So only slots that need one get it.
    def restart_a_few(carry: tuple[Arrays, Array]) -> tuple[Arrays, Array]:
        state, waiting = carry
        (slots,) = jnp.nonzero(waiting, size=max(1, len(waiting) // _GROUPS), fill_value=len(waiting))
        fresh = jax.vmap(rules.restart)(*jax.tree.map(lambda array: array[slots], (levels, state)))
        state = jax.tree.map(lambda old, new: old.at[slots].set(new, mode="drop"), state, fresh)
        return state, waiting.at[slots].set(False, mode="drop")

    return jax.lax.while_loop(lambda carry: carry[1].any(), restart_a_few, (state, wanted))[0]


def new_games(rules: PlayableRules, model: Model, levels: Arrays) -> Games:
    states = jax.eval_shape(jax.vmap(rules.reset), levels)
    slots = len(next(iter(levels.values())))
    blank = {key: jnp.zeros(state.shape, state.dtype) for key, state in states.items()}
    return Games(blank, jnp.zeros((slots, model.memory_size)), jnp.zeros(slots, bool), jnp.zeros(slots, bool))


def roll_out(
    rules: PlayableRules,
    model: Model,
    shape: tuple[int, int],
    weights: Weights,
    levels: Arrays,
    games: Games,
    fresh: Array,
    seated: Array,
    seed: Array,
) -> tuple[Games, Trace, Experience]:
    """`shape` is (sequences, steps in each). `fresh` marks the slots with a new level, and `seated` those with any."""

    def look(games: Games) -> tuple[Any, ...]:
        seen = jax.vmap(rules.observe)(levels, games.state)
        observation = {key: seen[key][None] for key in model.keys}
        return observation, *model(weights, observation, games.memory, games.first[None])

    def tick(games: Games, noise: Array) -> tuple[Games, Any]:
        observation, policy, values, memory = look(games)
        actions = policy.sample(noise[None])
        state, rewards, ends, won = jax.vmap(rules.step)(levels, games.state, actions[0])
        acted = seated & ~games.timed_out
        ends = jnp.where(acted, ends, RUNNING).astype(jnp.int32)  # a weak type would compile the next call anew
        over = ~acted | (ends == End.SOLVED) | (ends == End.DIED)
        places = jnp.stack(rules.place(games.state), -1).astype(jnp.int16) if rules.place else None
        trace = Trace(acted, rewards * acted, ends, values[0], policy.indecision()[0], places, won)
        seen, taken, likelihood = jax.tree.map(lambda x: x[0], (observation, actions, policy.log_probability(actions)))
        following = Games(_restart(rules, levels, state, over), memory, over, ends == End.TIMED_OUT)
        return following, (trace, (seen, games.first, taken, likelihood))

    def sequence(games: Games, noise: Array) -> tuple[Games, Any]:
        following, steps = jax.lax.scan(tick, games, noise)
        return following, (steps, games.memory)

    state = _where(fresh, jax.vmap(rules.reset)(levels), games.state)
    games = Games(state, games.memory, games.first | fresh, games.timed_out & ~fresh)
    noise = model.distribution.noise(jax.random.key(seed), (*shape, len(fresh), *rules.spec.choice_shape))
    games, (steps, memories) = jax.lax.scan(sequence, games, noise)
    trace, experience = jax.tree.map(lambda x: x.reshape(-1, *x.shape[2:]), steps)
    trace = trace._replace(values=jnp.concatenate([trace.values, look(games)[2]]))
    return games, trace, Experience._make((*experience, memories))
