"""A soft sensor's file."""

from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

import numpy as np

from echoshift.esn.scaling import Scaling
from echoshift.esn.segments import Segment
from echoshift.esn.storage import Entry, maps_entry, maps_from
from echoshift.files import models
from echoshift.recordings.forms import Layout
from echoshift.recordings.sampling import Sampling
from echoshift.sensor import format_one
from echoshift.sensor.band import Band
from echoshift.sensor.ensemble import Ensemble, Network
from echoshift.sensor.model import Sensor, Settings
from echoshift.sensor.novelty import Envelope
from echoshift.sensor.source import Draws, SourceModel
from echoshift.sensor.validation import Sweep, Validation


def _source_entry(source: SourceModel) -> Entry:
    families = [
        [each.family, maps_entry(each.features), np.array(each.readouts), each.weight]
        for each in source.families
    ]
    return vars(source) | {"families": families}


def _source(entry: Entry) -> SourceModel:
    families = [
        Draws(name, maps_from(maps), list(readouts), weight)
        for name, maps, readouts, weight in entry["families"]
    ]
    scalings = {key: Scaling(*entry[key]) for key in ("input_scaling", "output_scaling")}
    entry |= scalings | {"families": families}
    return SourceModel(**entry)


def _ensemble_entry(ensemble: Ensemble) -> Entry:
    groups = defaultdict(list)
    for place, (features, *rest) in enumerate(ensemble.networks):
        groups[features.width, features.input_lags, features.output_lags].append(
            (features, place, *rest)
        )
    columns = [list(zip(*group, strict=True)) for group in groups.values()]
    return vars(ensemble) | {
        "networks": [[maps_entry(maps), *map(np.array, rest)] for maps, *rest in columns]
    }


def _ensemble(entry: Entry) -> Ensemble:
    networks = {
        place: Network(features, Scaling(*scaling), *rest)
        for maps, *columns in entry["networks"]
        for features, place, scaling, *rest in zip(maps_from(maps), *columns, strict=True)
    }
    ordered = [networks[place] for place in sorted(networks)]
    return Ensemble(
        ordered, entry["offset"], Scaling(*entry["scaling"]), Band(*entry["band"]), entry["washout"]
    )


def write(path: Path, sensor: Sensor) -> None:
    entry = vars(sensor) | {"settings": sensor.settings._asdict()}
    entry |= {"inputs": asdict(sensor.inputs), "outputs": asdict(sensor.outputs)}
    entry["sources"] = list(map(_source_entry, sensor.sources))
    entry["ensembles"] = list(map(_ensemble_entry, sensor.ensembles))
    entry["validations"] = list(map(asdict, sensor.validations))
    if sensor.target:
        lengths = [len(each.inputs) for each in sensor.target]
        entry["target"] = [np.array(lengths), *map(np.vstack, zip(*sensor.target, strict=True))]
    models.write(path, "transfer", entry, {})


def read(path: Path) -> Sensor:
    file, entry = models.read(path, "transfer")
    if file.attrs["format_version"] == 1:
        return format_one.migrated(file, entry)
    entry |= {key: Layout.restored(**entry[key]) for key in ("inputs", "outputs")}
    entry |= {key: Envelope(*entry[key]) for key in ("source_envelope", "envelope")}
    entry |= {"settings": Settings(**entry["settings"]), "sampling": Sampling(*entry["sampling"])}
    entry["sources"] = list(map(_source, entry["sources"]))
    entry["ensembles"] = list(map(_ensemble, entry["ensembles"]))
    entry["validations"] = [
        Validation(**each | {"sweep": each["sweep"] and Sweep(**each["sweep"])})
        for each in entry["validations"]
    ]
    if entry["target"]:
        lengths, *parts = entry["target"]
        entry["target"] = list(
            map(Segment, *(np.split(part, lengths.cumsum()[:-1]) for part in parts), strict=False)
        )
    return Sensor(**entry)
