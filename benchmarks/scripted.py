"""A symbolic reference player. It has the student's observations and actions, and nothing else."""

import heapq
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from scipy.ndimage import maximum_filter, uniform_filter

from ued.core.kernels import kernel
from ued.nethack.actions import DX, DY, Action
from ued.nethack.glyphs import DIFFICULTY, SPEED, THING, Terrain, Thing, glyph_of_monster
from ued.nethack.record import HEIGHT, WIDTH, Status

_NEVER = 10**6
_TURNS_BETWEEN_PRAYERS, _FIRST_SAFE_PRAYER = 700, 110
_RESTED, _HURT = 0.9, 0.65  # shares of the hit points
_MINES = 2  # their gnomes kill a young hero, so it turns back from them
_PATIENCE = 1200  # steps on one floor, after which it takes any stairs

_GROUND_COST = np.full(len(Terrain), _NEVER)
_GROUND_COST[Terrain.FLOOR : Terrain.TRAP] = 1
_GROUND_COST[[Terrain.CLOSED_DOOR, Terrain.LOCKED_DOOR, Terrain.TRAP]] = 2, 15, 40
# Monsters that punish a blow more than they threaten.
_LEAVE_ALONE = SPEED == 0
_LEAVE_ALONE[[glyph_of_monster(name) for name in ("floating eye", "gas spore", "acid blob", "shrieker")]] = True
_LEAVE_ALONE &= THING == Thing.MONSTER
_FLOATING_EYE = glyph_of_monster("floating eye")


@kernel()
def _routes(cost: np.ndarray, terrain: np.ndarray, x: int, y: int) -> tuple[np.ndarray, np.ndarray]:
    """Dijkstra from the hero: the cost of reaching each cell, and the first move of that route."""
    total, first = np.full((HEIGHT, WIDTH), _NEVER), np.zeros((HEIGHT, WIDTH), np.int64)
    total[y, x] = 0
    queue = [(0, x, y)]
    while queue:
        spent, at_x, at_y = heapq.heappop(queue)
        if spent > total[at_y, at_x]:
            continue
        for move in range(8):
            to_x, to_y = at_x + DX[move], at_y + DY[move]
            if not (0 <= to_x < WIDTH and 0 <= to_y < HEIGHT) or spent + cost[to_y, to_x] >= total[to_y, to_x]:
                continue
            here, there = terrain[at_y, at_x], terrain[to_y, to_x]
            doors = (Terrain.OPEN_DOOR.value, Terrain.CLOSED_DOOR.value, Terrain.LOCKED_DOOR.value)
            if move % 2 and (here in doors or there in doors):
                continue
            total[to_y, to_x] = spent + cost[to_y, to_x]
            first[to_y, to_x] = move if spent == 0 else first[at_y, at_x]
            heapq.heappush(queue, (total[to_y, to_x], to_x, to_y))
    return total, first


def _beside(cells: np.ndarray) -> np.ndarray:
    """The cells that are, or touch, one of `cells`."""
    rows = cells.copy()
    rows[1:] |= cells[:-1]
    rows[:-1] |= cells[1:]
    grown = rows.copy()
    grown[:, 1:] |= rows[:, :-1]
    grown[:, :-1] |= rows[:, 1:]
    return grown


class _Floor:
    """What the player keeps in mind about one floor, even after leaving it."""

    def __init__(self) -> None:
        self.steps = 0
        self.failures, self.blocked_until, self.toll = np.zeros((3, HEIGHT, WIDTH), np.int64)
        self.stone, self.to_mines = np.zeros((2, HEIGHT, WIDTH), bool)


class Scripted:
    """In order: prays, fights, eats, rests, picks up food, explores, takes the stairs, searches for hidden ways."""

    action_set = "compact"

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng, self.next_prayer = rng, _FIRST_SAFE_PRAYER
        self.floors: defaultdict[tuple[int, int], _Floor] = defaultdict(_Floor)
        self.floor, self.x, self.y, self.turn_back = _Floor(), 0, 0, False
        self.peaceful: dict[int, int] = {}  # glyph: the turn when one last declined a fight
        self.last_move: tuple[int, int, int] | None = None  # where from, and which way
        self.last_hit_points, self.hurt_at, self.resting = 0, -100, False

    def act(self, observation: Mapping[str, np.ndarray]) -> int:
        self._look(observation)
        return self._decide()

    def _decide(self) -> int:
        for urge in (self._pray, self._leave_mines, self._fight, self._eat, self._rest, self._travel):
            if (action := urge()) is not None:
                break
        else:
            action = self._search()
        self.last_move = (self.x, self.y, action) if action < 8 else None
        return action

    def _look(self, observation: Mapping[str, np.ndarray]) -> None:
        self.seen, self.status, self.mask = observation, observation["status"].tolist(), observation["mask"]
        if (floor := self.floors[self.status[Status.BRANCH], self.status[Status.BRANCH_LEVEL]]) is not self.floor:
            entering_mines = (self.status[Status.BRANCH], self.status[Status.BRANCH_LEVEL]) == (_MINES, 1)
            self.turn_back = entering_mines and not self.floor.to_mines.any()
            self.floor.to_mines[self.y, self.x] = entering_mines
            self.floor, self.last_move = floor, None
        self.x, self.y, self.turn = self.status[Status.X], self.status[Status.Y], self.status[Status.TURN]
        floor.steps += 1
        floor.stone |= observation["terrain"] == Terrain.STONE
        self.terrain = np.maximum(observation["terrain"], floor.stone)
        if floor.steps < _PATIENCE:
            self.terrain[floor.to_mines] = Terrain.FLOOR
        self.on_stairs = self.terrain[self.y, self.x] == Terrain.STAIRS_DOWN
        self.health = self.status[Status.HIT_POINTS] / max(self.status[Status.MAX_HIT_POINTS], 1)
        if self.status[Status.HIT_POINTS] < self.last_hit_points:
            self.hurt_at = self.turn
        self.last_hit_points = self.status[Status.HIT_POINTS]
        glyphs = observation["glyphs"]
        self.things = THING[glyphs]
        self.things[self.y, self.x] = Thing.NOTHING
        self.supplies = (self.things == Thing.SUPPLY) & (observation["visits"] == 0)
        if self.last_move and self.last_move[:2] == (self.x, self.y):
            cell = self._ahead(self.last_move[2])
            if b"Really attack" in observation["message"].tobytes():
                self.peaceful[int(glyphs[cell])] = self.turn
            elif self.things[cell] != Thing.MONSTER and observation["terrain"][cell] != Terrain.CLOSED_DOOR:
                self.floor.failures[cell] += 1 + 20 * (self.things[cell] == Thing.BOULDER)
        self.spared = _LEAVE_ALONE[glyphs]
        for glyph, turn in self.peaceful.items():
            if self.turn - turn < (3 if self.turn - self.hurt_at < 2 else 50):
                self.spared |= glyphs == glyph
        self.foes = (self.things == Thing.MONSTER) & ~self.spared
        # A blocker that passes out of sight is still there, or the route would flip back and forth.
        blockers = (self.things == Thing.MONSTER) & self.spared
        floor.blocked_until[max(self.y - 1, 0) : self.y + 2, max(self.x - 1, 0) : self.x + 2] = 0
        floor.blocked_until[blockers] = self.turn + np.where(SPEED[glyphs[blockers]] > 1, 10, 400)
        floor.toll[blockers] = np.where(glyphs[blockers] == _FLOATING_EYE, 400, 40)

    def _ahead(self, move: int) -> tuple[int, int]:
        return min(max(self.y + DY[move], 0), HEIGHT - 1), min(max(self.x + DX[move], 0), WIDTH - 1)

    def _pray(self) -> int | None:
        desperate = self.health < 0.15 and self.turn - self.hurt_at < 2 and self.next_prayer - self.turn < 550
        can_eat_instead = self.health > 0.4 and self.mask[Action.EAT] and self.status[Status.HUNGER] >= 3
        if not self.mask[Action.PRAY] or can_eat_instead or not (self.turn >= self.next_prayer or desperate):
            return None
        self.next_prayer = self.turn + _TURNS_BETWEEN_PRAYERS
        return Action.PRAY

    def _leave_mines(self) -> int | None:
        turn_back, self.turn_back = self.turn_back, False
        return Action.ASCEND if turn_back else None

    def _fight(self) -> int | None:
        targets = [move for move in range(8) if self.mask[move] and self.foes[self._ahead(move)]]
        if not targets:
            return None
        if self.on_stairs and self.health < 0.5:
            return Action.DESCEND
        if b"cannot escape" in self.seen["message"].tobytes():  # held by something slow and sticky
            return min(targets, key=lambda move: SPEED[self.seen["glyphs"][self._ahead(move)]])
        return max(targets, key=lambda move: DIFFICULTY[self.seen["glyphs"][self._ahead(move)]])

    def _eat(self) -> int | None:
        if self.mask[Action.EAT] and self.status[Status.HUNGER] >= 2:
            return Action.EAT
        return Action.PICK_UP if self.mask[Action.PICK_UP] else None

    def _rest(self) -> int | None:
        self.resting = self.health < (_RESTED if self.resting or self.on_stairs else _HURT)
        under_fire = self.turn - self.hurt_at < 3 and self.foes.any()
        return Action.SEARCH if self.resting and not under_fire and self.status[Status.HUNGER] < 3 else None

    def _travel(self) -> int | None:
        terrain = self.terrain
        obstacles = 8 * (self.things == Thing.BOULDER) + self.floor.toll * (self.floor.blocked_until > self.turn)
        cost = _GROUND_COST[terrain] + obstacles + 10 * self.floor.failures
        self.total, self.first = _routes(cost, terrain, self.x, self.y)
        stairs, frontier = terrain == Terrain.STAIRS_DOWN, _beside(terrain == Terrain.UNKNOWN)
        under_fire = self.turn - self.hurt_at < 3
        # Experience comes from clearing floors, so a hero who is behind explores before going down.
        behind = self.status[Status.EXPERIENCE_LEVEL] < self.status[Status.DEPTH] and self.floor.steps < 400
        goals = [(self.foes, 8 if under_fire else 0), (self.supplies, 25), (frontier, 30 * behind)]
        for cells, limit in (*goals, (stairs, 120), (frontier, 120), (stairs, 300)):
            if cells is stairs and self.on_stairs:
                return Action.DESCEND
            costs = np.where(cells & (self.total > 0), self.total, _NEVER)
            if costs.min() <= limit:
                return self._step_toward(int(costs.argmin()))
        self.frontier = frontier
        return None

    def _search(self) -> int:
        """Search where much unknown space lies behind a wall that has been searched little."""
        terrain, searched = self.terrain, self.seen["searched"].astype(np.int64)
        ground = terrain > Terrain.WALL
        sides = np.pad(ground, 1).astype(int)
        open_sides = sides[:-2, 1:-1] + sides[2:, 1:-1] + sides[1:-1, :-2] + sides[1:-1, 2:]
        unknown = uniform_filter((terrain == Terrain.UNKNOWN).astype(float), (9, 17), mode="constant")
        walls = (terrain == Terrain.WALL) & (open_sides > 0) & _beside(terrain == Terrain.UNKNOWN)
        worth = maximum_filter(np.where(walls, 110 * unknown - 3 * searched, -_NEVER), 3, mode="constant", cval=-_NEVER)
        dead_ends = (open_sides <= 1) & (terrain >= Terrain.CORRIDOR) & (terrain <= Terrain.OPEN_DOOR)
        worth = np.where(dead_ends, 100 + 40 * unknown - 2.5 * searched, worth)
        worth = np.where(self.frontier & (self.total > 0), 150, worth)  # past a boulder or a sleeper, at last
        worth = np.where(terrain == Terrain.STAIRS_DOWN, 250, worth)
        best = int(np.where(self.total < _NEVER, worth - 0.7 * self.total, -np.inf).argmax())
        return Action.SEARCH if self.total.flat[best] == 0 else self._step_toward(best)

    def _step_toward(self, cell: int) -> int:
        move = int(self.first.flat[cell])
        if self.terrain[self._ahead(move)] == Terrain.LOCKED_DOOR and move % 2 == 0:
            tries = [action + move // 2 for action in (Action.UNLOCK_NORTH, Action.KICK_NORTH)]
            return next((action for action in tries if self.mask[action]), Action.SEARCH)
        if self.mask[move]:
            return move
        # Something is in the way that time may move.
        return int(self.rng.choice([Action.WAIT, *np.flatnonzero(self.mask[:8])]))
