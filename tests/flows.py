"""Velocity fields for the tests."""

import numpy as np

# K and ε against t, from `reference_field` with ν = 0.064 and A = 1, by fluidsim 26.10 on 80³.
REFERENCE = {
    2: (0.8117712981041034, 0.2593760817680406),
    4: (2.238497359337442, 0.6401293697646149),
    6: (4.030967986657581, 1.060517903922356),
}


def reference_field(grid):
    x, y, z = np.meshgrid(*[np.arange(grid) * 2 * np.pi / grid] * 3, indexing="ij")
    sin, cos = np.sin, np.cos
    u = sin(x) * cos(y) * cos(z) + 0.3 * sin(2 * y) * cos(z) + 0.2 * cos(y + z + 1)
    v = -cos(x) * sin(y) * cos(z) + 0.4 * sin(x + 2 * z + 0.5)
    return np.array([u, v, 0.25 * sin(2 * x + y + 0.3)])


def rough_velocity(modes, seed=0):
    """Equal energy in every kept mode: the worst case for aliasing."""
    k = modes.k
    velocity = modes.from_grid(np.random.default_rng(seed).normal(size=(3, *[modes.grid] * 3)))
    return velocity - k * (k * velocity).sum(axis=0) / np.maximum(modes.squares, 1)
