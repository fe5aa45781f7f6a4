"""Held-out race tracks, each longer and with a tighter bend than the space `racing` ever makes."""

import functools

import numpy as np

from ued.levels.racing.space import LONGEST, TIGHTEST, track_through
from ued.levels.racing.track import MAX_CONTROL_POINTS, Track

LENGTHS, RADII = (LONGEST + 50, 1200.0), (6.0, TIGHTEST - 0.5)  # a bend of under 6 m is narrower than the road


@functools.lru_cache(maxsize=1024)
def held_out_track(seed: int) -> Track:
    rng = np.random.default_rng(seed)
    while True:
        angles = (np.arange(MAX_CONTROL_POINTS) + rng.uniform(-0.3, 0.3, MAX_CONTROL_POINTS)) / MAX_CONTROL_POINTS
        points = rng.uniform(50, 170, MAX_CONTROL_POINTS) * np.exp(2j * np.pi * (angles + rng.random()))
        track = track_through(zip(points.real, points.imag, strict=True), clockwise=seed % 2 == 0)
        if track and LENGTHS[0] <= track.length <= LENGTHS[1] and RADII[0] <= track.min_radius <= RADII[1]:
            return track
