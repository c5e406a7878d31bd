"""The random reservoirs of the transfer experiments, drawn once and shared by all of them."""

import numpy as np
import xarray as xr

from echoshift.io.labelled import labelled
from echoshift.learning.random_reservoirs import gaussian_reservoir
from echoshift.learning.reservoir import Reservoir


def draw(
    size: int, gain: float, input_scale: float, bias_scale: float, seed: int, realizations: int
) -> xr.Dataset:
    """Realization 0 is the one that the paper's figures show."""
    drawn = [
        gaussian_reservoir(
            np.random.default_rng([seed, index]), size, gain, input_scale, bias_scale
        )
        for index in range(realizations)
    ]
    radii = [abs(np.linalg.eigvals(each.recurrent)).max() for each in drawn]
    return labelled(
        realization=("realization", np.arange(realizations), "reservoir realization"),
        recurrent=("realization node sender", [each.recurrent for each in drawn], "g J"),
        input_weights=("realization node input", [each.input_weights for each in drawn], "g ε"),
        bias=("realization node", [each.bias for each in drawn], "g η ξ"),
        spectral_radius=("realization", radii, "spectral radius of g J"),
    ).assign_attrs(seed=seed)


def unpack(reservoirs: xr.Dataset) -> list[Reservoir]:
    parts = (reservoirs[name].values for name in ("recurrent", "input_weights", "bias"))
    return [Reservoir(*weights) for weights in zip(*parts, strict=True)]
