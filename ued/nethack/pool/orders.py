"""What a pool tells its workers."""

from typing import NamedTuple

from ued.nethack.actions import ActionSet
from ued.nethack.play.rewards import Reward
from ued.nethack.start import Start

OPEN_WORKER = "ued.nethack.pool.worker:open_worker"  # by name, since the parent needs no compiled code
_AWAKE_SECONDS = 3e-4


class Replay(NamedTuple):
    """Play these actions in one slot alone, after its start unless they continue the last replay."""

    slot: int
    start: Start | None
    actions: list[int]


# Otherwise it is a tick: start these slots, if any, and play the action that each other record holds.
Order = Replay | dict[int, Start] | None


class Setup(NamedTuple):
    records: int  # descriptor of the pool's records
    cursor: int  # descriptor of one number: which of its games is being played, and so is to blame for a crash
    slots: range
    minihack_archive: int | None  # descriptor
    core: int | None  # the processor core to stay on
    action_set: ActionSet
    reward: Reward

    @property
    def descriptors(self) -> list[int]:
        return [file for file in (self.records, self.cursor, self.minihack_archive) if file is not None]

    @property
    def awake_seconds(self) -> float:
        return 0 if self.core is None else _AWAKE_SECONDS
