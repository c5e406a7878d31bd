"""A soft sensor of file format 1, as today's model. It predicts the same values and band."""

from typing import Any

import numpy as np
import xarray as xr

from echoshift.esn.features import FeatureMap
from echoshift.esn.scaling import Scaling
from echoshift.esn.storage import unpack
from echoshift.recordings.forms import Layout
from echoshift.recordings.sampling import Sampling
from echoshift.sensor.band import Band
from echoshift.sensor.ensemble import Ensemble, Network
from echoshift.sensor.model import Sensor, Settings
from echoshift.sensor.novelty import SCALES, Envelope
from echoshift.sensor.source import Draws, SourceModel
from echoshift.sensor.validation import Sweep, Validation


def _validation(entry: dict[str, Any]) -> Validation:
    grid = entry["rates"], entry["fold_errors"], entry["weights"]
    sweep = Sweep(["source", "target"], ["source", "calibrated", "none"], *grid)
    found = (entry[key] for key in ("errors", "rows", "measured", "predicted", "reach"))
    return Validation(
        *found, "reservoirs", sweep=sweep, passing_offset=entry.get("passing_offset", 0)
    )  # type: ignore[call-arg, misc]


def migrated(file: xr.Dataset, metadata: dict[str, Any]) -> Sensor:
    """That format had only reservoirs, shared by all outputs, and kept no ranges or labels."""
    maps, settings = list(map(FeatureMap, unpack(file))), Settings(**metadata["parameters"])
    inputs, washout, known = (
        Scaling(*file.input_scaling.values),
        metadata["washout"],
        metadata["columns"],
    )
    sources, ensembles = [], []
    for index in range(file.sizes["output"]):
        own = file.isel(output=[index])
        output, reservoirs = (
            Scaling(*own.output_scaling.values),
            Draws("reservoirs", maps, list(own.source_readouts.values), 1.0),
        )
        learnt = own.probes.values, own.drifts.values[:, 0], own.whitening.values[0]
        sources.append(
            SourceModel([reservoirs], inputs, output, 0.0, washout, *learnt, settings.seed)
        )
        networks = [
            Network(features, Scaling(*view), readout, 0.0, gains)
            for view, readouts in zip(own.views.values, own.readouts.values, strict=True)
            for features, readout, gains in zip(maps, readouts, np.eye(len(maps)), strict=True)
        ]
        parts = [own[f"band_{part}"].item() for part in ("floor", "factor", "drift", "doubt")]
        ranges = np.column_stack([own.band_known_range.values[..., 0], [-np.inf, np.inf]])
        ensembles.append(Ensemble(networks, 0.0, output, Band._make([*parts, ranges]), washout))
    layouts = [
        Layout.of_names(known[part], known[f"named_{part}"]) for part in ("inputs", "outputs")
    ]
    unknown = Envelope(
        *(np.full((*rows, len(inputs.mean)), np.nan) for rows in ([3], [SCALES], []))
    )
    sampling = Sampling(known["interval"] or 1.0, known["interval"] is None)
    validations = list(map(_validation, metadata["validation"]))
    fitted = sources, unknown, ensembles, unknown, validations, float(metadata["similarity"])
    kept: list[Any] | None = None if validations else []
    return Sensor(settings, layouts[0], layouts[1], known["flat"], sampling, *fitted, target=kept)
