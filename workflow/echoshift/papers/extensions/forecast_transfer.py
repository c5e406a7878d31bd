"""The two papers joined: a forecaster trained on one system, adapted to a neighbour."""

from typing import Any

import xarray as xr

from echoshift.files.labelled import labelled
from echoshift.forecast.adaptation import TargetData
from echoshift.papers.lesjak_doan.inferred import setup_of
from echoshift.papers.lesjak_doan.protocol import horizon_variables
from echoshift.papers.naming import pair_name


def adapt(
    series: xr.Dataset,
    target: xr.Dataset,
    protocol: dict[str, Any],
    model: str,
    modes: int,
    hyperparameters: dict[str, Any],
    size: int,
    lengths: list[float],
    seed: int,
    realizations: int,
) -> xr.Dataset:
    """Horizons on the target against the length of its data, for a forecaster of `series`.

    Scratch, reuse and transfer all keep its reservoir, scaling and reduced model, since the
    target's equations count as unknown. Each realization picks μ on target data of its own.
    """
    known = setup_of(series, protocol)
    share = max(lengths) + (protocol["washout"] + 2) * known.step
    new = setup_of(target, protocol | {"training": realizations * share})
    parts, washout = known.hybrid_parts(model, modes), new.protocol.washout
    scores, rates = [], []
    for realization in range(realizations):
        network = known.train(parts, hyperparameters | {"size": size}, (seed, realization))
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
        system=series.attrs["system"],
        label=pair_name(series, target),
        model=model,
        size=size,
    )
