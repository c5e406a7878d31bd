"""Trained models as NetCDF files."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from scipy import sparse

from echoshift.io import netcdf
from echoshift.io.labelled import labelled
from echoshift.learning.ensemble import Band, Ensemble
from echoshift.learning.forecasting import Network
from echoshift.learning.pod import OneStepModel
from echoshift.learning.reservoir import Reservoir
from echoshift.learning.scaling import Scaling
from echoshift.learning.source import SourceModel

Facts = dict[str, Any]
Variables = dict[str, tuple[str, Any, str]]


def _reservoir_variables(reservoirs: list[Reservoir]) -> Variables:
    links = sparse.vstack([each.recurrent for each in reservoirs], "coo")
    weights = [each.input_weights for each in reservoirs]
    return {
        "link_row": ("link", links.row, "receiving node, counted through all members"),
        "link_column": ("link", links.col, "sending node"),
        "link_weight": ("link", links.data, "recurrent weight"),
        "input_weights": ("member node input", weights, "input weights"),
        "bias": ("member node", [each.bias for each in reservoirs], "node bias"),
        "leak": ("member", [float(each.leak) for each in reservoirs], "leaking rate"),
    }


def _reservoirs(file: xr.Dataset) -> list[Reservoir]:
    members, size = file.bias.shape
    places = file.link_row.values, file.link_column.values
    links = sparse.csr_array((file.link_weight.values, places), (members * size, size))
    parts = zip(file.input_weights.values, file.bias.values, file.leak.values.tolist(), strict=True)
    return [Reservoir(links[i * size : (i + 1) * size], *rest) for i, rest in enumerate(parts)]


def _write(path: Path, kind: str, facts: Facts, variables: Variables) -> None:
    """`facts` become JSON, in which an array becomes the name of a variable that holds it."""
    arrays: Variables = {}

    def refer(value: Any) -> Any:
        if not np.ndim(value):
            return value.item()
        name = f"fact{len(arrays)}"
        dimensions = " ".join(f"{name}_{axis}" for axis in range(value.ndim))
        arrays[name] = dimensions, value, "an array that the attribute `facts` refers to"
        return {"variable": name}

    text = json.dumps(facts, default=refer)
    netcdf.write(labelled(**variables, **arrays).assign_attrs(model=kind, facts=text), path)


def is_model(path: Path) -> bool:
    if not netcdf.is_netcdf(path):
        return False
    with xr.open_dataset(path, engine="netcdf4", decode_cf=False) as file:
        return "facts" in file.attrs and "link_weight" in file


def _read(path: Path, kind: str) -> tuple[xr.Dataset, Facts]:
    if not is_model(path):
        raise ValueError(f"{path} is not an echoshift model")
    file = netcdf.read(path)
    if file.attrs["model"] != kind:
        raise ValueError(f"{path} holds a {file.attrs['model']} model, not a {kind} model")

    def fetch(entry: Facts) -> Any:
        return file[entry["variable"]].values if list(entry) == ["variable"] else entry

    return file, json.loads(file.attrs["facts"], object_hook=fetch)


def write_ensemble(path: Path, ensemble: Ensemble, facts: Facts) -> None:
    source, band = ensemble.source, ensemble.band
    variables = _reservoir_variables(source.reservoirs) | {
        "input_scaling": ("moment input", np.array(source.input_scaling), "source mean and scale"),
        "output_scaling": (
            "moment output",
            np.array(source.output_scaling),
            "source mean and scale",
        ),
        "source_readouts": ("member feature output", source.readouts, "readouts of the source"),
        "whitening": (
            "member feature direction",
            source.whitening,
            "whitens the source's features",
        ),
        "probes": ("piece row input", source.probes, "stretches of the source's inputs"),
        "drifts": ("scale output", source.drifts, "variance of the mean miss over 2**scale rows"),
        "views": ("view moment input", np.array(ensemble.views), "mean and scale of each view"),
        "readouts": ("view member feature output", ensemble.readouts, "readouts of the target"),
        "band_floor": ("output", band.floor, "variance to expect where the members agree"),
        "band_factor": ("output", band.factor, "half-width of the band, in expected deviations"),
        "band_drift": ("output", band.drift, "variance from slow changes"),
        "band_doubt": ("output", band.doubt, "error to fear far from the labelled rows"),
        "band_known_range": ("edge input output", band.known_range, "range of the labelled rows"),
    }
    _write(
        path,
        "transfer",
        facts | {"washout": source.washout, "settings": source.settings},
        variables,
    )


def read_ensemble(path: Path) -> tuple[Ensemble, Facts]:
    file, facts = _read(path, "transfer")
    source = SourceModel(
        _reservoirs(file),
        Scaling(*file.input_scaling.values),
        Scaling(*file.output_scaling.values),
        file.source_readouts.values,
        facts.pop("washout"),
        file.whitening.values,
        file.probes.values,
        file.drifts.values,
        facts.pop("settings"),
    )
    views = [Scaling(*view) for view in file.views.values]
    band = Band(*(file[f"band_{part}"].values for part in Band._fields))
    return Ensemble(source, views, file.readouts.values, band), facts


def _probe(model: OneStepModel, scaling: Scaling) -> Any:
    """What a model makes of one fixed state, by which it is recognised when the file is loaded."""
    offset = 0.1 * np.cos(np.arange(len(scaling.mean)))
    return np.asarray(model(scaling.undo(offset)[None]), np.float64)[0]


def write_network(path: Path, network: Network, facts: Facts) -> None:
    variables = _reservoir_variables([network.reservoir]) | {
        "scaling": ("moment output", np.array(network.scaling), "mean and scale"),
        "readout": ("feature output", network.readout, "readout"),
    }
    if network.basis is not None:
        variables["basis"] = "component output", network.basis, "modes"
    if network.model is not None:
        variables["probe"] = "output", _probe(network.model, network.scaling), "a known model step"
    _write(path, "forecast", facts | {"direct": bool(network.direct)}, variables)


def read_network(path: Path, model: OneStepModel | None) -> tuple[Network, Facts]:
    file, facts = _read(path, "forecast")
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
    direct = facts.pop("direct")
    return Network(_reservoirs(file)[0], scaling, model, basis, direct, file.readout.values), facts
