"""A forecaster of file format 1 or 2, as today's model. It predicts the same values and band."""

from typing import Any

import numpy as np
import xarray as xr
from scipy import sparse

from echoshift.esn.radial import RadialMap
from echoshift.esn.scaling import Scaling
from echoshift.esn.segments import Segment
from echoshift.esn.storage import Entry, maps_from, unpack
from echoshift.files import models
from echoshift.forecast.fixed import Fixed
from echoshift.forecast.guard import Guard
from echoshift.forecast.histories import Reader
from echoshift.forecast.network import ForecastSettings, Network
from echoshift.forecast.skill import Skill
from echoshift.forecast.tuned import Tuned
from echoshift.forecast.warp import Warp
from echoshift.learning.adapt import Source
from echoshift.models.analogues import Analogues
from echoshift.models.committee import Committee, Model
from echoshift.models.coordinates import Coordinates, Series
from echoshift.models.feedback import Feedback
from echoshift.models.pod import OneStepModel
from echoshift.recordings.forms import Layout
from echoshift.recordings.sampling import Sampling
from echoshift.tasks.forecasts import Forecasts


def _model(entry: Entry) -> Model:
    if "analogues" in entry:
        return Analogues(*entry["analogues"])
    (features,), readout = maps_from(entry["features"]), entry["readout"]
    if "radial" in entry:
        centres, *weights = entry["radial"]
        projection = sparse.csr_array(tuple(weights), (centres.shape[1], features.width - 1))
        features = RadialMap(**vars(features), projection=projection, centres=centres)
    return Feedback(features, readout, entry["memory"], np.ones(readout.shape[1]), entry["noise"])


def _tuned(entry: Entry, reader: Reader, seed: int, step: OneStepModel | None) -> Tuned:
    def coordinates(own: Entry) -> Coordinates:
        own |= {key: Scaling(*own[key]) for key in ("inputs", "outputs")} | {"model": step}
        return Coordinates(**own)

    home, stored, excerpts, washout = entry["source"]
    task = Forecasts.of(Segment.split(*excerpts), coordinates(home), washout, seed)
    count = task.outputs.shape[1]
    families = {name: Committee.of([_model(each)], 1, count) for name, each in stored.items()}
    entry |= {
        "coordinates": coordinates(entry["coordinates"]),
        "warp": Warp(),
        "model": _model(entry.pop("guarded")[0]),
        "guard": Guard(Segment(*entry.pop("extremes")), np.zeros(count)),
        "shocks": None,
        "seen": None,
        "skill": Skill(*entry["skill"]),
        "source": Source(task, families, dict([next(iter(families.items()))])),
        "reader": reader,
    }
    return Tuned(**entry)


def migrated(file: xr.Dataset, step: OneStepModel | None) -> dict[str, Any]:
    """Return what `model_file.write` would have stored."""
    facts, scaling = models.earlier_facts(file), Scaling(*file.scaling.values)
    if file.attrs["format_version"] == 1:
        layout = Layout.of_names(facts["names_"], facts["named_"])
        sampling = Sampling(facts["interval_"] or 1.0, facts["interval_"] is None)
    else:
        layout, sampling = Layout.restored(**facts["layout"]), Sampling(*facts["sampling"])
    parameters = {name: facts.get(name) for name in ("washout", "seed", "missing")}
    fitted: Tuned | Fixed
    if "tuned" in facts:
        reader = Reader(sampling, facts["limits"], parameters["missing"], Series(*facts["tail"]))
        fitted = _tuned(facts["tuned"], reader, facts["seed"], step)
    else:
        basis = file.basis.values if "basis" in file else None
        network = Network(
            unpack(file)[0], scaling, step, basis, facts["direct"], file.readout.values
        )
        parameters["settings"] = ForecastSettings(**facts["settings"])
        warm_up = Fixed.warm_up_for(facts["washout"])
        fitted = Fixed(
            network,
            facts["source_readout_"],
            facts["mu_"],
            warm_up,
            sampling,
            parameters["missing"],
        )
    return {
        "parameters": parameters,
        "layout": layout,
        "inputs": Layout.restored(**facts["inputs"]) if facts.get("inputs") else None,
        "fitted": fitted,
        "probe": file.probe.values if "probe" in file else None,
    }
