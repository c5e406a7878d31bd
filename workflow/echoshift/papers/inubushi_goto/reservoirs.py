"""The random reservoirs of the transfer experiments, drawn once and shared by all of them."""

import numpy as np
import xarray as xr

from echoshift.esn.random_reservoirs import gaussian_reservoir
from echoshift.esn.storage import pack
from echoshift.files.labelled import labelled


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
        **pack(drawn),
        spectral_radius=("realization", radii, "spectral radius of g J"),
    ).assign_attrs(seed=seed)
