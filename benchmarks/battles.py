"""SMAX's own script as an agent."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ued.core import InputError
from ued.core.policies import Decision, Situation, Unweighted
from ued.core.world import Spec
from ued.levels.skirmish import rules, smax
from ued.levels.skirmish.level import FIELD


class SmaxScript(Unweighted):
    """The enemy's script, commanding the student's side. Each unit sees only as far as SMAX lets it."""

    def __init__(self, spec: Spec, slots: int) -> None:
        if not spec.units or "entities" not in spec.observation:
            raise InputError("smax-script plays only the battles of skirmish")
        self._env = rules.rules_for(spec.units, spec.actions - len(rules.MOVES)).env
        self._script = smax.create_heuristic_policy(self._env, team=0)
        self._blank = jax.tree.map(
            lambda leaf: jnp.stack([leaf] * spec.units), smax.get_heuristic_policy_initial_state()
        )
        self._minds = jax.tree.map(lambda leaf: jnp.stack([leaf] * slots), self._blank)
        self._act = jax.jit(jax.vmap(self._command))

    def decide(self, situation: Situation) -> Decision:
        seeds = np.zeros(len(situation.first), np.int32)
        seeds[list(situation.rngs)] = [rng.integers(2**31) for rng in situation.rngs.values()]
        actions, self._minds = self._act(seeds, situation.observation["entities"], situation.first, self._minds)
        return Decision(np.asarray(actions))

    def _command(self, seed: Any, entities: Any, is_first: Any, minds: Any) -> tuple[Any, Any]:
        env, places = self._env, (entities[:, rules.PLACE] + 1) * FIELD / 2
        field = rules.field_state(env, entities[:, rules.KIND].argmax(-1), places, entities[:, rules.HEALTH])
        seen = env.get_obs_unit_list(field)
        minds = jax.tree.map(lambda blank, mind: jnp.where(is_first, blank, mind), self._blank, minds)
        keys = jax.random.split(jax.random.key(seed), len(env.agents))
        return jax.vmap(self._script)(keys, minds, jnp.stack([seen[agent] for agent in env.agents]))
