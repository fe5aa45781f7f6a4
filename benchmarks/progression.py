"""BALROG's progression percentage (Paglieri et al., 2024; github.com/balrog-ai/BALROG, MIT licence).

The tables are BALROG's figures, rounded: the share of human games that were won after reaching each depth or level.
"""

_BY_DEPTH = (
    0, 1.539, 1.754, 2.122, 2.648, 3.543, 4.846, 6.958, 9.771, 12.559,
    16.127, 20.613, 25.660, 29.247, 30.881, 32.491, 34.008, 35.265, 36.549, 37.896,
    39.294, 40.832, 42.584, 44.518, 46.638, 50.676, 55.436, 60.156, 64.650, 69.131,
    71.011, 71.765, 72.321, 72.844, 73.278, 73.685, 74.215, 74.713, 75.373, 76.104,
    76.741, 77.253, 77.716, 78.126, 78.590, 78.903, 79.297, 79.674, 80.185, 80.680,
)  # fmt: skip
_BY_EXPERIENCE = (
    0, 1.848, 2.081, 2.416, 2.911, 3.689, 5.076, 7.454, 11.705, 17.910,
    25.480, 33.265, 41.443, 49.404, 57.788, 62.612, 65.628, 68.102, 70.153, 71.745,
    72.870, 73.710, 74.434, 75.134, 75.855, 76.422, 77.034, 77.598, 77.833, 78.046,
)  # fmt: skip


def progression(deepest: int, experience_level: int) -> float:
    return max(_BY_DEPTH[min(deepest, len(_BY_DEPTH)) - 1], _BY_EXPERIENCE[experience_level - 1])
