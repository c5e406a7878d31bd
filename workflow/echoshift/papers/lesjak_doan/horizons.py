"""Lesjak & Doan's prediction horizons, against the size of the reservoir."""

from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import xarray as xr

from echoshift.files.labelled import labelled
from echoshift.papers.lesjak_doan.inferred import setup_of
from echoshift.papers.lesjak_doan.protocol import horizon_variables

EXAMPLE_LENGTH = 8  # Lyapunov times.


def horizon_batch(
    series: xr.Dataset,
    protocol: dict[str, Any],
    model: str,
    modes: int,
    hyperparameters: dict[str, Any],
    sizes: list[int],
    seed: int,
    realizations: list[int],
) -> xr.Dataset:
    """One kind of forecaster, at every size, for some of the realizations."""
    scores, members = [], []
    for realization in realizations:
        setup = setup_of(series, protocol, realization)
        parts, draw = setup.hybrid_parts(model, modes), (seed, realization)
        networks = (setup.train(parts, hyperparameters | {"size": size}, draw) for size in sizes)
        scores.append([setup.test_horizons(network) for network in networks])
        members.append(setup.member)
    return labelled(
        size=("size", sizes, "nodes in the reservoir"),
        realization=("realization", realizations, "reservoir realization"),
        start=("start", series.time.values[setup.test], "time at which the forecast starts"),
        member=("realization", members, "member of the series that it is trained and tested on"),
        **horizon_variables("realization size start", scores),
    ).set_coords("member")


def gather(
    series: xr.Dataset, protocol: dict[str, Any], modes: int, **batches: list[xr.Dataset]
) -> xr.Dataset:
    """All models side by side. `rom`, the reduced model alone, is the same at every size."""
    models = {name: xr.concat(batches[name], "realization") for name in sorted(batches)}
    like, alone, shares = next(iter(models.values())), [], []
    for realization in like.realization.values:
        setup = setup_of(series, protocol, realization)
        alone.append(setup.score(partial(setup.reduced_forecasts, modes, setup.test), setup.test))
        shares.append(setup.reduced_model(modes)[2])
    rom = labelled(**horizon_variables("realization start", alone))
    models["rom"] = rom.assign_coords(like.coords).broadcast_like(like)
    result = xr.concat(list(models.values()), "model", data_vars="all", combine_attrs="override")
    result.coords["model"] = "model", list(models), {"long_name": "kind of forecaster"}
    kept = {key: series.attrs[key] for key in ("system", "lyapunov_exponent", "lyapunov_error")}
    result.attrs = kept | {"modes": modes, "energy_share": np.mean(shares)} | protocol
    return result.transpose("model", "size", "realization", "start")


def example(
    series: xr.Dataset,
    protocol: dict[str, Any],
    modes: int,
    models: dict[str, dict[str, Any]],
    size: int,
    seed: int,
) -> xr.Dataset:
    """Every model's forecast from the first test start, by realization 0."""
    setup = setup_of(series, protocol)
    start, steps = setup.test[:1], setup.rows(min(EXAMPLE_LENGTH, setup.protocol.limit))
    runs = {"rom": setup.reduced_forecasts(modes, start)}
    for model, hyperparameters in sorted(models.items()):
        network = setup.train(
            setup.hybrid_parts(model, modes), hyperparameters | {"size": size}, (seed, 0)
        )
        runs[model] = setup.forecasts(network, start)
    forecasts = np.array([list(islice(run, steps)) for run in runs.values()])[:, :, 0]
    return labelled(
        model=("model", list(runs), "kind of forecaster"),
        time=("time", setup.step * np.arange(1, steps + 1), "time in Lyapunov times"),
        truth=("time component", setup.values[start[0] + 1 :][:steps], "true state"),
        forecast=("model time component", forecasts, "forecast state"),
    ).assign_attrs(
        system=series.attrs["system"],
        modes=modes,
        size=size,
        norm=setup.norm,
        threshold=setup.protocol.threshold,
    )
