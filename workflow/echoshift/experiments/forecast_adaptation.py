"""The two papers joined: a forecaster trained on one system, adapted to a neighbour."""

import json
from typing import Any

import xarray as xr

from echoshift.experiments.forecast_setup import Setup, horizon_variables
from echoshift.io.labelled import labelled
from echoshift.learning.forecast_transfer import TargetData


def _change(source: xr.Dataset, target: xr.Dataset) -> str:
    before, after = (json.loads(each.attrs["constants"]) for each in (source, target))
    changed = [key for key in sorted(before | after) if before.get(key) != after.get(key)]
    return ", ".join(f"{k} {before.get(k, 'default')} → {after.get(k, 'default')}" for k in changed)


def adapt(
    source: xr.Dataset,
    target: xr.Dataset,
    protocol: dict[str, Any],
    model: str,
    modes: int,
    settings: dict[str, Any],
    lengths: list[float],
    seed: int,
    realizations: int,
) -> xr.Dataset:
    """Horizons on the target against the length of its data, for scratch, reuse and transfer.

    All three keep the source's reservoir, scaling and reduced model, since the target's equations
    count as unknown. Each realization has its own stretch of target data, which alone picks μ.
    """
    known = Setup(source, protocol)
    stretch = max(lengths) + (protocol["washout"] + 2) * known.step
    new = Setup(target, protocol | {"training": realizations * stretch})
    parts, washout = known.hybrid_parts(model, modes), new.protocol.washout
    scores, rates = [], []
    for realization in range(realizations):
        network = known.train(parts, settings, (seed, realization))
        reuse = new.test_horizons(network)
        own = new.training[realization * (len(new.training) // realizations) :]
        by_length = []
        for length in lengths:
            data = TargetData(network, [own[: washout + new.rows(length) + 1]], washout)
            by_length.append((data.adapt(prior=None)[0], *data.adapt(prior=network.readout)))
        scores.append(
            [[new.test_horizons(s), reuse, new.test_horizons(t)] for s, t, _ in by_length]
        )
        rates.append([mu for _, _, mu in by_length])
    return labelled(
        approach=("approach", ["scratch", "reuse", "transfer"], "how the readout was found"),
        length=("length", lengths, "length of the target data in Lyapunov times"),
        mu=("realization length", rates, "transfer rate chosen on the target data"),
        **horizon_variables("realization length approach start", scores),
    ).assign_attrs(
        system=source.attrs["system"],
        change=_change(source, target),
        model=model,
        size=settings["size"],
    )
