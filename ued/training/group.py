"""A share of the slots with a world of its own. While one group's games step, another's actions are inferred."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ued.core import End, Result
from ued.core.world import IDLE, RUNNING, Step
from ued.students.torch.ppo import Ppo
from ued.training.roster import Roster
from ued.training.stopwatch import Stopwatch


class Group:
    """A slot spends one tick between episodes: its final state is valued while its next level starts."""

    def __init__(self, world: Any, roster: Roster, part: slice, watch: Stopwatch) -> None:
        self.world, self.roster, self.part, self._watch = world, roster, part, watch
        self._playing, self.first, self._learn = np.zeros((3, world.slots), bool)
        self.owners, self._ends = np.zeros((2, world.slots), np.int64)
        self._begun: tuple[Any, ...] = ()  # what the tick under way will need at its end
        self._step: Step | None = None

    def prepare(self, levels: Sequence[Any]) -> None:
        """Stands between the roster and the world, to tell the teacher's time from the compiler's."""
        self._watch.charge("teacher")
        self.world.prepare(levels)
        self._watch.charge("compiling")

    def begin_tick(self, time: int, students: Sequence[Ppo]) -> list[Result[Any]]:
        """Choose the actions, hand finished tasks to the teacher, and set the games going."""
        world, roster = self.world, self.roster
        decisions = [student.act(time, world.observation, self.first, self.part) for student in students]
        actions, _, values, entropies = decisions[0]
        for index, other in enumerate(decisions[1:], start=1):
            theirs = self.owners == index
            actions = np.where(theirs, other.actions, actions)
            values, entropies = np.where(theirs, other.values, values), np.where(theirs, other.entropies, entropies)
        self._watch.charge("inference")

        results = roster.finish(self._ends.nonzero()[0].tolist(), self._ends, values)
        starts = roster.seat((~self._playing).nonzero()[0].tolist(), self)
        self._watch.charge("teacher")

        self._begun = time, starts, actions, values, entropies
        # A world that cannot work in the background takes its whole step now.
        self._step = getattr(world, "submit", world.step)(np.where(self._playing, actions, IDLE), starts)
        self._watch.charge("games")
        return results

    def end_tick(self, students: Sequence[Ppo]) -> tuple[int, int]:
        """Wait for the games, if a tick is under way. Returns the steps played, and those to be learned from."""
        if not self._begun:
            return 0, 0
        (time, starts, actions, values, entropies), self._begun = self._begun, ()
        step, roster, acting = self._step or self.world.collect(), self.roster, self._playing
        self._watch.charge("games")

        ends = step.ends
        if crashed := [slot for slot in step.refused if acting[slot]]:
            acting[crashed], ends = False, ends.copy()
            ends[crashed] = End.TIMED_OUT  # so that nothing of the next level flows back into its advantages
        roster.record(np.flatnonzero(acting), actions, step.rewards, values, entropies)
        learning = acting & self._learn
        for index, student in enumerate(students):
            student.record(time, step.rewards, ends, learning & (self.owners == index), self.part)

        roster.refuse(step.refused)
        self._ends[:] = step.ends
        self.first[:] = False
        for slot in starts.keys() - step.refused.keys():
            task = roster.seats[slot].task
            self.first[slot], self._learn[slot], self.owners[slot] = True, task.learn, task.student
        self._playing = (acting & (step.ends == RUNNING)) | self.first
        self._watch.charge("records")
        return int(acting.sum()), int(learning.sum())

    @property
    def set_aside(self) -> list[dict[str, Any]]:
        return getattr(self.world, "set_aside", [])

    def state_dict(self) -> dict[str, Any]:
        slots = [self._playing, self.first, self._learn, self.owners, self._ends]
        return {"roster": self.roster, "slots": slots, "set_aside": self.set_aside}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.roster = state["roster"]
        self._playing, self.first, self._learn, self.owners, self._ends = state["slots"]
        self._replay_games()
        if games := state.get("set_aside"):
            self.world.set_aside = games
            self.world.keep_aside(games)

    def _replay_games(self) -> None:
        """A game cannot be saved, but its level, seed and actions bring it back."""
        seats, idle = self.roster.seats, np.full(self.world.slots, IDLE)
        self.world.prepare([seat.task.level for seat in seats.values()])
        self.world.step(idle, {slot: (seat.task.level, seat.seed) for slot, seat in seats.items()})
        script = np.tile(idle, (self.roster.lengths.max(), 1))
        for slot in seats:
            script[: self.roster.lengths[slot], slot] = self.roster.actions(slot)
        for actions in script:
            self.world.step(actions, {})
