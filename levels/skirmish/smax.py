"""JaxMARL's SMAX, and the one place where it is imported."""

import io
import sys
from unittest.mock import patch

from ued.io.extras import require

require("jaxmarl", "skirmish")
# Importing it prints, which would spoil --json, and points both streams away from a notebook.
with patch.multiple(sys, stdout=io.StringIO(), __stdout__=io.StringIO(), stderr=sys.stderr):
    from jaxmarl.environments.smax import SMAX, HeuristicEnemySMAX, map_name_to_scenario
    from jaxmarl.environments.smax.heuristic_enemy import create_heuristic_policy, get_heuristic_policy_initial_state
    from jaxmarl.environments.smax.heuristic_enemy_smax_env import State as GameState
    from jaxmarl.environments.smax.smax_env import State as FieldState

__all__ = [
    "SMAX",
    "FieldState",
    "GameState",
    "HeuristicEnemySMAX",
    "create_heuristic_policy",
    "get_heuristic_policy_initial_state",
    "map_name_to_scenario",
]
