"""A forecaster's file: the paper's fixed network, or a tuned model."""

from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from scipy import sparse

from echoshift.esn.radial import RadialMap
from echoshift.esn.scaling import Scaling
from echoshift.esn.segments import Segment
from echoshift.esn.storage import Entry, maps_entry, maps_from, pack, unpack
from echoshift.files import models
from echoshift.forecast.coordinates import Coordinates
from echoshift.forecast.network import Network
from echoshift.forecast.pod import OneStepModel
from echoshift.forecast.predictors import Analogues, Feedback, Guarded, Predictor
from echoshift.forecast.skill import Skill
from echoshift.forecast.transfer import Source
from echoshift.forecast.tuned import Tuned
from echoshift.recordings.columns import Column


def _probe(model: OneStepModel, scaling: Scaling) -> Any:
    """What a model makes of one fixed state, by which it is recognised when the file is loaded."""
    offset = 0.1 * np.cos(np.arange(len(scaling.mean)))
    return np.asarray(model(scaling.undo(offset)[None]), np.float64)[0]


def _require_same(path: Path, file: xr.Dataset, model: OneStepModel | None) -> None:
    if "probe" in file and model is None:
        raise ValueError(f"{path} is a hybrid: pass the same one-step model")
    if model is not None and "probe" not in file:
        raise ValueError(f"{path} is no hybrid: pass no model")
    scaling = Scaling(*file.scaling.values)
    if model and not abs((_probe(model, scaling) - file.probe.values) / scaling.scale).max() < 1e-8:
        raise ValueError(f"this one-step model is not the one that {path} was trained with")


def _predictor_entry(predictor: Predictor) -> Entry:
    if isinstance(predictor, Analogues):
        return {"analogues": [predictor.library, predictor.memory, predictor.shortest_copy]}
    features = predictor.features
    entry = vars(predictor) | {"features": maps_entry([features])}
    if isinstance(features, RadialMap):
        weights = features.projection
        entry["radial"] = [features.centres, weights.data, weights.indices, weights.indptr]
    return entry


def _predictor(entry: Entry) -> Predictor:
    if "analogues" in entry:
        return Analogues(*entry["analogues"])
    (features,) = maps_from(entry["features"])
    if "radial" in entry:
        centres, *weights = entry["radial"]
        projection = sparse.csr_array(tuple(weights), (centres.shape[1], features.width - 1))
        features = RadialMap(**vars(features), projection=projection, centres=centres)
    return Feedback(features, entry["readout"], entry["memory"], entry["noise"])


def _tuned_entry(tuned: Tuned) -> Entry:
    source = tuned.source
    lengths = np.array([len(each.outputs) for each in source.excerpts])
    return vars(tuned) | {
        "coordinates": vars(tuned.coordinates) | {"model": None},
        "guarded": list(map(_predictor_entry, vars(tuned.guarded).values())),
        "source": [
            vars(source.coordinates) | {"model": None},
            {name: _predictor_entry(each) for name, each in source.predictors.items()},
            [lengths, *map(np.vstack, zip(*source.excerpts, strict=True))],
            source.washout,
        ],
    }


def _tuned(entry: Entry, model: OneStepModel | None) -> Tuned:
    def coordinates(own: Entry) -> Coordinates:
        own |= {key: Scaling(*own[key]) for key in ("inputs", "outputs")} | {"model": model}
        return Coordinates(**own)

    home, predictors, (lengths, *parts), washout = entry["source"]
    excerpts = list(
        map(Segment, *(np.split(part, lengths.cumsum()[:-1]) for part in parts), strict=False)
    )
    predictors = {name: _predictor(each) for name, each in predictors.items()}
    entry |= {
        "coordinates": coordinates(entry["coordinates"]),
        "guarded": Guarded(*map(_predictor, entry["guarded"])),
        "extremes": Segment(*entry["extremes"]),
        "skill": Skill(*entry["skill"]),
        "source": Source(coordinates(home), predictors, excerpts, washout),
    }
    return Tuned(**entry)


def write(path: Path, fitted: Network | Tuned, metadata: models.Metadata) -> None:
    if isinstance(fitted, Tuned):
        scaling, model = fitted.coordinates.outputs, fitted.coordinates.model
        metadata, variables = metadata | {"tuned": _tuned_entry(fitted)}, {}
    else:
        scaling, model, metadata = (
            fitted.scaling,
            fitted.model,
            metadata | {"direct": bool(fitted.direct)},
        )
        variables = pack([fitted.reservoir]) | {
            "readout": ("feature output", fitted.readout, "readout")
        }
        if fitted.basis is not None:
            variables["basis"] = "component output", fitted.basis, "modes"
    variables["scaling"] = "moment output", np.array(scaling), "mean and scale"
    if model is not None:
        variables["probe"] = "output", _probe(model, scaling), "a known model step"
    models.write(path, "forecast", metadata, variables)


def read(path: Path, model: OneStepModel | None) -> tuple[Network | Tuned, models.Metadata]:
    file, metadata = models.read(path, "forecast")
    _require_same(path, file, model)
    if "tuned" in metadata:
        return _tuned(metadata["tuned"], model), metadata
    if file.attrs["format_version"] == 1:
        columns = map(Column.of, metadata["names_"])
        metadata["layout"] = {"columns": columns, "named": metadata["named_"]}
        metadata["sampling"] = metadata["interval_"] or 1.0, metadata["interval_"] is None
    scaling, basis = Scaling(*file.scaling.values), file.basis.values if "basis" in file else None
    network = Network(
        unpack(file)[0], scaling, model, basis, metadata["direct"], file.readout.values
    )
    return network, metadata
