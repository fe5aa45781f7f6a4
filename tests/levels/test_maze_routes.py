import numpy as np

from ued.levels.maze.level import MazeLevel


def test_a_route_is_found_between_cells_given_as_numpy_integers():
    start, goal = map(tuple, np.array([[0, 12], [12, 12]]))
    assert MazeLevel(("." * 13,) * 13, start, 0, goal).fewest_steps == 12
