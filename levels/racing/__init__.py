"""Car racing on closed tracks."""

from ued.levels.racing.space import Racing
from ued.levels.racing.track import Track

__all__ = ["Racing", "Track"]
