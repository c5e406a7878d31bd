"""A soft sensor of file format 1 or 2, as today's model. It predicts the same values and band.

Those formats had one model for each output, and only the inputs of their source's excerpts. The
source model's own answers stand in for the labels of those.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr

from echoshift.esn.features import FeatureMap
from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling
from echoshift.esn.segments import Segment
from echoshift.esn.storage import Entry, maps_from, unpack
from echoshift.files import models
from echoshift.filtering.bank import Bank
from echoshift.filtering.residuals import Gains
from echoshift.learning.adapt import Source
from echoshift.models.committee import Committee
from echoshift.models.feedback import Feedback
from echoshift.models.network import Network, View
from echoshift.recordings.forms import Layout
from echoshift.recordings.sampling import Sampling
from echoshift.sensor.band import Band
from echoshift.sensor.ensemble import Blend, Ensemble
from echoshift.sensor.model import Sensor, Settings
from echoshift.sensor.novelty import SCALES, Envelope
from echoshift.sensor.source import SourceModel
from echoshift.sensor.validation import Sweep, Validation
from echoshift.tasks.free_runs import FreeRuns

_FAMILIES = {
    "reservoirs": "reservoir",
    "linear filter": "linear",
    "delay networks": "delay network",
}
Term = tuple[
    FeatureMap, Array, Array, float, Array
]  # Its inputs' scaling, readout, bound and gains.


def _ensemble(output: int, terms: Sequence[Term], entry: Entry) -> Ensemble:
    """The earlier networks and band worked in standardised units."""
    scaling, as_is = Scaling(*entry["scaling"]), Scaling(np.zeros(1), np.ones(1))
    (floor, factor, drift, extrapolation, ranges), scale = entry["band"], scaling.scale
    ranges = np.column_stack([ranges[:, :-1], scaling.undo(ranges[:, -1])])
    band = Band(
        covariates=np.zeros(1, np.int64),
        edges=np.empty((1, 0)),
        factors=np.full((1, 1), factor),
        floors=floor * scale**2,
        drifts=drift * scale**2,
        extrapolation_errors=extrapolation * scale,
        known_ranges=np.ascontiguousarray(ranges[None]),
    )
    gains = np.ascontiguousarray(np.transpose([term[-1] for term in terms])[..., None] * scale)
    return Ensemble(
        outputs=np.array([output]),
        networks=[Network.of(features, readout, bound) for features, _, readout, bound, _ in terms],
        views=[View.plain(Scaling(*np.array(term[1])), as_is) for term in terms],
        blends=[Blend(gains, band)],
        offset=scaling.undo(entry["offset"]),
        trimmed=0,
        corrections=Gains.without_memory(1),
        scaling=scaling,
        washout=entry["washout"],
        novelty_power=1,
    )


def _source(output: int, entry: Entry, settings: Settings) -> SourceModel:
    view = View.plain(
        *(Scaling(*np.array(entry[f"{part}_scaling"])) for part in ("input", "output"))
    )
    washout, drifts, families, weights = entry["washout"], entry["drifts"], {}, {}
    variance = np.full(1, max(drifts.max(), FreeRuns.solved))
    for name, maps, readouts, weight in entry["families"]:
        draws = [Feedback(*pair, washout, variance) for pair in zip(maps, readouts, strict=True)]
        families[_FAMILIES[name]] = Committee.of(draws, settings.members, 1)
        weights[_FAMILIES[name]] = np.full((1, 1), weight)
    model = Committee.mixed(families.values(), np.array(list(weights.values())))
    networks = [
        Network.of(each.features, each.readout, entry["bound"])
        for each in model.models
        if isinstance(each, Feedback)
    ]
    bank, recorded = Bank(networks, [view] * len(networks)), []
    for inputs in entry["probes"]:
        bank.restart()
        answers = np.einsum("no,nro->ro", model.gains.mean(axis=0), bank.advance(inputs)[0])
        recorded.append(Segment.on_grid(inputs, answers))
    task = FreeRuns.of(recorded, view, washout, settings.size, settings.members, settings.seed)
    return SourceModel(
        [output], Source(task, families, {"model": model}), drifts / variance, washout
    )


def _first(file: xr.Dataset, facts: Entry) -> Sensor:
    """That format had only reservoirs, shared by all outputs, and kept no ranges or labels."""
    maps, settings = list(map(FeatureMap, unpack(file))), Settings(**facts["parameters"])
    known, sources, ensembles, validations = facts["columns"], [], [], []
    for index in range(file.sizes["output"]):
        own = file.isel(output=[index])
        entry: Entry = {
            name: own[name].values for name in ("input_scaling", "output_scaling", "probes")
        }
        entry |= {"washout": facts["washout"], "drifts": own.drifts.values[:, 0], "bound": 0}
        entry["families"] = [("reservoirs", maps, own.source_readouts.values, 1.0)]
        sources.append(_source(index, entry, settings))
        terms = [
            (features, view, readout, 0.0, gains)
            for view, readouts in zip(own.views.values, own.readouts.values, strict=True)
            for features, readout, gains in zip(maps, readouts, np.eye(len(maps)), strict=True)
        ]
        band = [own[f"band_{part}"].item() for part in ("floor", "factor", "drift", "doubt")]
        ranges = np.column_stack([own.band_known_range.values[..., 0], [-np.inf, np.inf]])
        entry |= {"band": [*band, ranges], "scaling": entry["output_scaling"], "offset": 0.0}
        ensembles.append(_ensemble(index, terms, entry))
    for each in facts["validation"]:
        grid = each["rates"], each["fold_errors"], each["weights"]
        sweep = Sweep(["source", "target"], ["source", "calibrated", "none"], *grid)
        found = {key: each[key] for key in ("errors", "rows", "measured", "predicted")}
        validations.append(
            Validation(**found, half_width=each["reach"], choice="reservoirs", sweep=sweep)
        )
    count = len(known["inputs"])
    unknown = Envelope(*(np.full((*rows, count), np.nan) for rows in ([3], [SCALES], [])))
    return Sensor(
        settings=settings,
        inputs=Layout.of_names(known["inputs"], known["named_inputs"]),
        outputs=Layout.of_names(known["outputs"], known["named_outputs"]),
        flat=known["flat"],
        sampling=Sampling(known["interval"] or 1.0, known["interval"] is None),
        sources=sources,
        source_envelope=unknown,
        ensembles=ensembles,
        envelope=unknown,
        validations=validations,
        similarity=float(facts["similarity"]),
        target=None if validations else [],
    )


def _terms(entry: Entry) -> list[Term]:
    """The networks were stored in groups of one shape, each with its place in the sum."""
    placed = {
        place: (features, *rest)
        for maps, *columns in entry["networks"]
        for features, place, *rest in zip(maps_from(maps), *columns, strict=True)
    }
    return [placed[place] for place in sorted(placed)]


def _validation(entry: Entry) -> Validation:
    entry["drift"] = entry.pop("passing_offset") ** 2
    entry["sweep"] = entry["sweep"] and Sweep(**entry["sweep"])
    return Validation(**entry)


def _second(facts: dict[str, Any]) -> Sensor:
    facts |= {key: Layout.restored(**facts[key]) for key in ("inputs", "outputs")}
    facts |= {key: Envelope(*facts[key]) for key in ("source_envelope", "envelope")}
    facts |= {"settings": Settings(**facts["settings"]), "sampling": Sampling(*facts["sampling"])}
    for entry in facts["sources"]:
        entry["families"] = [(n, maps_from(maps), *rest) for n, maps, *rest in entry["families"]]
    facts["sources"] = [_source(*each, facts["settings"]) for each in enumerate(facts["sources"])]
    facts["ensembles"] = [_ensemble(i, _terms(e), e) for i, e in enumerate(facts["ensembles"])]
    facts["validations"] = list(map(_validation, facts["validations"]))
    if facts["target"]:
        facts["target"] = Segment.split(*facts["target"])
    return Sensor(**facts)


def migrated(file: xr.Dataset) -> Sensor:
    facts = models.earlier_facts(file)
    return _first(file, facts) if file.attrs["format_version"] == 1 else _second(facts)
