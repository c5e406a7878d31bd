"""Lesjak & Doan's prediction horizons, against the size of the reservoir."""

from itertools import islice
from typing import Any

import numpy as np
import xarray as xr

from echoshift.files.labelled import labelled
from echoshift.papers.lesjak_doan.protocol import Setup, horizon_variables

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
    setup = Setup(series, protocol)
    parts = setup.hybrid_parts(model, modes)
    scores = [
        [
            setup.test_horizons(
                setup.train(parts, hyperparameters | {"size": size}, (seed, realization))
            )
            for realization in realizations
        ]
        for size in sizes
    ]
    return labelled(
        size=("size", sizes, "nodes in the reservoir"),
        realization=("realization", realizations, "reservoir realization"),
        start=("start", series.time.values[setup.test], "time at which the forecast starts"),
        **horizon_variables("size realization start", scores),
    )


def gather(
    series: xr.Dataset, protocol: dict[str, Any], modes: int, **batches: list[xr.Dataset]
) -> xr.Dataset:
    """All models side by side. `rom`, the reduced model alone, is the same at every size."""
    setup = Setup(series, protocol)
    models = {name: xr.concat(batches[name], "realization") for name in sorted(batches)}
    alone = setup.score(setup.reduced_forecasts(modes, setup.test), setup.test)
    like = next(iter(models.values()))
    models["rom"] = labelled(**horizon_variables("start", alone)).broadcast_like(like)
    result = xr.concat(list(models.values()), "model", data_vars="all", combine_attrs="override")
    result.coords["model"] = "model", list(models), {"long_name": "kind of forecaster"}
    kept = {key: series.attrs[key] for key in ("system", "lyapunov_exponent", "lyapunov_error")}
    result.attrs = kept | {"modes": modes, "energy_share": setup.reduced_model(modes)[2]} | protocol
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
    setup = Setup(series, protocol)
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
