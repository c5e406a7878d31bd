"""A forecaster's file."""

from pathlib import Path
from typing import Any

import numpy as np

from echoshift.esn.scaling import Scaling
from echoshift.esn.storage import pack, unpack
from echoshift.files import models
from echoshift.forecast.network import Network
from echoshift.forecast.pod import OneStepModel
from echoshift.recordings.columns import Column


def _probe(model: OneStepModel, scaling: Scaling) -> Any:
    """What a model makes of one fixed state, by which it is recognised when the file is loaded."""
    offset = 0.1 * np.cos(np.arange(len(scaling.mean)))
    return np.asarray(model(scaling.undo(offset)[None]), np.float64)[0]


def write(path: Path, network: Network, metadata: models.Metadata) -> None:
    variables = pack([network.reservoir]) | {
        "scaling": ("moment output", np.array(network.scaling), "mean and scale"),
        "readout": ("feature output", network.readout, "readout"),
    }
    if network.basis is not None:
        variables["basis"] = "component output", network.basis, "modes"
    if network.model is not None:
        variables["probe"] = "output", _probe(network.model, network.scaling), "a known model step"
    models.write(path, "forecast", metadata | {"direct": bool(network.direct)}, variables)


def read(path: Path, model: OneStepModel | None) -> tuple[Network, models.Metadata]:
    file, metadata = models.read(path, "forecast")
    scaling = Scaling(*file.scaling.values)
    if ("probe" in file) != (model is not None):
        need = (
            "a hybrid: pass the same one-step model"
            if model is None
            else "no hybrid: pass no model"
        )
        raise ValueError(f"{path} is {need}")
    if (
        model is not None
        and not abs((_probe(model, scaling) - file.probe.values) / scaling.scale).max() < 1e-8
    ):
        raise ValueError(f"this one-step model is not the one that {path} was trained with")
    basis = file.basis.values if "basis" in file else None
    if file.attrs["format_version"] == 1:
        metadata["layout"] = {
            "columns": map(Column.of, metadata["names_"]),
            "named": metadata["named_"],
        }
        metadata["sampling"] = metadata["interval_"] or 1.0, metadata["interval_"] is None
    direct = metadata.pop("direct")
    return Network(unpack(file)[0], scaling, model, basis, direct, file.readout.values), metadata
