"""SMAX plays the battle and its enemy. An army that is smaller than the world's is filled up with dead units."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from ued.core import LevelError
from ued.core.rules import Arrays, StochasticRules, Transition
from ued.core.world import Spec
from ued.levels.skirmish import smax
from ued.levels.skirmish.drawing import Figure, draw_field
from ued.levels.skirmish.level import FIELD, KINDS, Battle, Unit

MOVES = ("north", "east", "south", "west", "stop")
PLACE, HEALTH, KIND = slice(0, 2), 2, slice(-len(KINDS), None)  # among an entity's features
_FEATURES, _PAIR_FEATURES = 11 + len(KINDS), 8


def field_state(env: Any, kinds: Array, places: Array, health: Array) -> Any:
    """`health` is a fraction, and 0 for a unit that is not there."""
    return smax.FieldState(
        unit_positions=places,
        unit_alive=health > 0,
        unit_teams=env.teams.astype(jnp.float32),
        unit_health=health * env.unit_type_health[kinds],
        unit_types=kinds,
        unit_weapon_cooldowns=jnp.zeros(len(kinds)),
        prev_movement_actions=jnp.zeros((len(kinds), 2)),
        prev_attack_actions=jnp.zeros(len(kinds), jnp.int32),
        step=jnp.array(0),
        done=jnp.array(False),
    )


class SkirmishRules(StochasticRules):
    """The student sees the whole field: its own units and then the enemy's, and how each stands to each."""

    def __init__(self, allies: int, enemies: int, health_bonus: float = 0) -> None:
        self._health_bonus = health_bonus
        self.env = smax.HeuristicEnemySMAX(num_allies=allies, num_enemies=enemies)
        self._allies, self._enemies, count = allies, enemies, allies + enemies
        names = (*MOVES, *(f"attack {enemy + 1}" for enemy in range(enemies)))
        observation = {
            "entities": ((count, _FEATURES), "float32"),
            "pairs": ((count, count, _PAIR_FEATURES), "float32"),
            "present": ((count,), "bool"),
            "mask": ((allies, len(names)), "bool"),
        }
        self.spec = Spec(observation, len(names), action_names=names, units=allies)

    def encode(self, level: Battle) -> dict[str, np.ndarray]:
        if not isinstance(level, Battle):
            raise LevelError(f"skirmish plays a Battle, not a {type(level).__name__}")
        if len(level.allies) > self._allies or len(level.enemies) > self._enemies:
            raise LevelError(f"{level} do not fit a world of levels.max_units={min(self._allies, self._enemies)}")
        count = self._allies + self._enemies
        kinds, places, health = np.zeros(count, np.uint8), np.zeros((count, 2), np.float32), np.zeros(count, np.float32)
        for first, army in ((0, level.allies), (self._allies, level.enemies)):
            for index, unit in enumerate(army, first):
                kinds[index], places[index], health[index] = KINDS.index(unit.kind), (unit.x, unit.y), 1
        return {"kinds": kinds, "places": places, "health": health}

    def reset(self, key: Array, level: Arrays) -> Any:
        field = field_state(self.env, level["kinds"], level["places"], level["health"])
        return smax.GameState(field, self.env.get_enemy_policy_initial_state(key))

    def step(self, key: Array, level: Arrays, state: Any, action: Array) -> Transition:
        orders = dict(zip(self.env.agents, action, strict=True))
        # Its own `step` spends the other half of the key on a reset, which is ours to do.
        _, state, rewards, dones, _ = self.env.step_env(jax.random.split(key)[0], state, orders)
        allies_live, enemies_live = (side.any() for side in jnp.split(state.state.unit_alive, [self._allies]))
        won = allies_live & ~enemies_live
        # It pays for damage as a share of the whole army, in which it counts the units that were never there.
        damage = (rewards[self.env.agents[0]] - won) * self._enemies / level["health"][self._allies :].sum()
        terminated = ~(allies_live & enemies_live)
        health = (state.state.unit_health / self.env.unit_type_health[level["kinds"]])[: self._allies]
        bonus = self._health_bonus * health.sum() / level["health"][: self._allies].sum()
        return Transition(state, damage + won * (1 + bonus), terminated, dones["__all__"] & ~terminated, won)

    def observe(self, level: Arrays, state: Any) -> Arrays:
        field, allowed = state.state, self.env.get_avail_actions(state)
        return {
            "entities": self._entities(field) * field.unit_alive[:, None],
            "pairs": self._pairs(field),
            "present": field.unit_alive,
            "mask": jnp.stack([allowed[agent] for agent in self.env.agents]),
        }

    def draw(self, level: Battle, state: Any) -> np.ndarray:
        field, most_health = jax.device_get((state.state, self.env.unit_type_health))
        places, targets = field.unit_positions.tolist(), np.asarray(self._targets(field.prev_attack_actions, np))
        figures = []
        for index in np.flatnonzero(field.unit_alive).tolist():
            kind, target = field.unit_types[index], targets[index]
            health, aim = field.unit_health[index] / most_health[kind], tuple(places[target]) if target >= 0 else None
            x, y = places[index]
            figures.append(Figure(KINDS[kind], x, y, index >= self._allies, health, aim))
        return draw_field(figures, FIELD)

    def _entities(self, field: Any) -> Array:
        env, kinds = self.env, field.unit_types
        numbers = [
            *(2 * field.unit_positions.T / FIELD - 1),
            field.unit_health / env.unit_type_health[kinds],
            field.unit_health / 50,
            2 * field.unit_teams - 1,
            field.unit_weapon_cooldowns.clip(0),
            env.unit_type_attack_ranges[kinds] / 4,
            env.unit_type_attacks[kinds] / env.unit_type_weapon_cooldowns[kinds] / 12,
            env.unit_type_velocities[kinds] - 3,
            *field.prev_movement_actions.T,
        ]
        return jnp.concatenate([jnp.stack(numbers, -1), jax.nn.one_hot(kinds, len(KINDS))], -1)

    def _pairs(self, field: Any) -> Array:
        """[one, another, feature]: the way there, how far, whether either reaches the other, and who shot at whom."""
        east, north = (axis[None] - axis[:, None] for axis in field.unit_positions.T)
        distances = jnp.sqrt(east**2 + north**2 + 1e-6)
        within_reach = (self.env.unit_type_attack_ranges[field.unit_types][:, None] - distances).clip(-3, 3) / 3
        shot_at = self._targets(field.prev_attack_actions, jnp)[:, None] == jnp.arange(len(distances))
        is_other_side = field.unit_teams[:, None] != field.unit_teams
        features = [east / distances, north / distances, distances / 8, within_reach, within_reach.T]
        return jnp.stack([*features, shot_at, shot_at.T, is_other_side], -1)

    def _targets(self, attacks: Any, arrays: Any) -> Any:
        """The index of the unit that each attacked, or −1. The enemy counts its targets from the last."""
        chosen, is_ally = attacks - len(MOVES), np.arange(len(attacks)) < self._allies
        return arrays.where(chosen < 0, -1, arrays.where(is_ally, self._allies + chosen, self._allies - 1 - chosen))


rules_for = functools.cache(SkirmishRules)  # SMAX keeps what it has traced with each of its objects


@functools.cache
def _starts_of(scenario: str) -> tuple[int, Callable[[int], Any]]:
    env = smax.SMAX(scenario=smax.map_name_to_scenario(scenario))

    def start(seed: int) -> tuple[Any, Any]:
        state = env.reset(jax.random.key(seed))[1]
        return state.unit_types, state.unit_positions

    return env.num_allies, jax.jit(start)


def scenario_battle(scenario: str, seed: int) -> Battle:
    """The units as SMAX's own `reset` places them with this seed."""
    allies, start = _starts_of(scenario)
    with jax.default_device(jax.devices("cpu")[0]):
        kinds, places = jax.device_get(start(seed))
    units = tuple(Unit(KINDS[kind], x, y) for kind, (x, y) in zip(kinds, places.tolist(), strict=True))
    return Battle(units[:allies], units[allies:], scenario)
