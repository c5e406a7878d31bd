"""A soft sensor's file."""

from pathlib import Path

import numpy as np

from echoshift.esn.scaling import Scaling
from echoshift.esn.storage import pack, unpack
from echoshift.files import models
from echoshift.recordings.columns import Column
from echoshift.sensor.ensemble import Band, Ensemble
from echoshift.sensor.novelty import SCALES
from echoshift.sensor.source import SourceModel

_BAND = "floor", "factor", "drift", "doubt", "known_range"


def write(path: Path, ensemble: Ensemble, metadata: models.Metadata) -> None:
    source, band = ensemble.source, ensemble.band
    variables = pack(source.reservoirs) | {
        "input_scaling": ("moment input", np.array(source.input_scaling), "mean and scale"),
        "output_scaling": ("moment output", np.array(source.output_scaling), "mean and scale"),
        "source_readouts": ("member feature output", source.readouts, "readouts of the source"),
        "whitening": ("member feature direction", source.whitening, "whitens the source"),
        "probes": ("piece row input", source.probes, "segments of the source's inputs"),
        "drifts": (
            "scale output",
            source.drifts,
            "variance of the mean residual over 2**scale rows",
        ),
        "views": ("view moment input", np.array(ensemble.views), "mean and scale of each view"),
        "readouts": ("view member feature output", ensemble.readouts, "readouts of the target"),
        "band_floor": ("output", band.floor, "variance to expect where the reservoirs agree"),
        "band_factor": ("output", band.factor, "half-width of the band, in expected deviations"),
        "band_drift": ("output", band.drift, "variance from slow changes"),
        "band_doubt": (
            "output",
            band.extrapolation_error,
            "added half-width far from the labelled rows",
        ),
        "band_known_range": ("edge input output", band.known_range, "range of the labelled rows"),
    }
    models.write(
        path,
        "transfer",
        metadata | {"washout": source.washout, "settings": source.settings},
        variables,
    )


def read(path: Path) -> tuple[Ensemble, models.Metadata]:
    file, metadata = models.read(path, "transfer")
    source = SourceModel(
        unpack(file),
        Scaling(*file.input_scaling.values),
        Scaling(*file.output_scaling.values),
        file.source_readouts.values,
        metadata.pop("washout"),
        file.whitening.values,
        file.probes.values,
        file.drifts.values,
        metadata.pop("settings"),
    )
    views = [Scaling(*view) for view in file.views.values]
    band = Band(*(file[f"band_{part}"].values for part in _BAND))
    if file.attrs["format_version"] == 1:
        known = metadata.pop("columns")
        metadata["layouts"] = [
            {"columns": map(Column.of, known[part]), "named": known[f"named_{part}"]}
            for part in ("inputs", "outputs")
        ]
        unknown = np.full((3 + SCALES, len(known["inputs"])), np.nan)
        metadata |= {"flat": known["flat"], "envelopes": [(unknown[:3], unknown[3:])] * 2}
        metadata["sampling"] = known["interval"] or 1.0, known["interval"] is None
    return Ensemble(source, views, file.readouts.values, band), metadata
