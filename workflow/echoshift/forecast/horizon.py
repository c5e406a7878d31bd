"""How long a forecast stays near the truth."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from echoshift.esn.readout import Array
from echoshift.models.pod import OneStepModel


def iterate(model: OneStepModel, states: Array) -> Iterator[Array]:
    while True:
        with np.errstate(all="ignore"):
            states = model(states)
        yield states


def horizons(
    run: Callable[[NDArray[np.bool_]], Iterator[Array]],
    series: Array,
    starts: NDArray[np.intp],
    tolerance: float,
    limit: int,
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The first step at which |forecast - truth| exceeds `tolerance`, and whether it never does.

    Each start is the last row that its forecast was told. A forecast that blows up ends there.
    One that lasts for `limit` steps gets that horizon and is censored: its true one is longer.
    `run` starts the forecasts, given a mask that tells from then on which of them still last.
    """
    steps, lasting = np.full(len(starts), limit), np.ones(len(starts), bool)
    for step, forecast in zip(range(1, limit + 1), run(lasting), strict=False):
        with np.errstate(all="ignore"):
            near = np.linalg.norm(forecast - series[starts + step], axis=1) <= tolerance
        steps[lasting & ~near] = step
        lasting &= near
        if not lasting.any():
            break
    return steps, lasting
