"""How the averages that training needs converge (Inubushi & Goto, Appendix A)."""

import numpy as np
import xarray as xr

from echoshift.esn.readout import Array
from echoshift.files.labelled import labelled
from echoshift.papers.inubushi_goto.domain import Domain, Names
from echoshift.papers.inubushi_goto.spans import Span
from echoshift.papers.naming import describe

PIECES = 256  # Merged in pairs, they give seven lengths with at least three estimates each.
LAGS = 50  # Of the correlation functions: about the reservoir's memory.


def _spread(means: Array, group: int) -> float:
    """The standard deviation between disjoint runs of `group` pieces, over all entries."""
    runs = means[: len(means) // group * group].reshape(-1, group, means[0].size).mean(axis=1)
    return float(np.sqrt(runs.var(axis=0, ddof=1).mean()))


def correlations(
    series: xr.Dataset,
    reservoirs: xr.Dataset,
    input: Names,
    output: str,
    washout: float,
    length: float,
) -> xr.Dataset:
    """The sampling error of ⟨r r⟩, ⟨r v⟩, C_uu and C_uv, for reservoir 0.

    States are in units of their root mean square, so that every average is at most about 1.
    """
    domain = Domain(series, input, output)
    spans = domain.split(washout, length).rest
    rows = max(1, sum(stop - start for _, start, stop in spans) // PIECES)
    pieces = [
        Span(member, first, first + rows)
        for member, start, stop in spans
        for first in range(max(start, LAGS), stop - rows + 1, rows)
    ]
    sums: dict[str, list[Array]] = {"⟨r r⟩": [], "⟨r v⟩": [], "C_uu": [], "C_uv": []}
    driven = domain.each(domain.reservoirs(reservoirs)[0], pieces)
    for (member, start, stop), (states, outputs) in zip(pieces, driven, strict=True):
        past = np.hstack([domain.inputs[member, start - lag : stop - lag] for lag in range(LAGS)])
        pairs = (states, states), (states, outputs), (past, past[:, :1]), (past, outputs)
        for collected, (left, right) in zip(sums.values(), pairs, strict=True):
            collected.append(left.T @ right / rows)
    groups = 2 ** np.arange(int(np.log2(len(pieces) / 3)) + 1)
    power = np.mean(sums["⟨r r⟩"], axis=0).diagonal().mean()
    errors = [
        [_spread(np.array(each), int(group)) / unit for group in groups]
        for each, unit in zip(sums.values(), (power, np.sqrt(power), 1, 1), strict=True)
    ]
    result = labelled(
        average=("average", list(sums), "average over time"),
        length=("length", groups * rows * domain.interval, "length of the data"),
        error=("average length", errors, "spread between disjoint segments"),
    ).assign_attrs(source=describe(series))
    if "turnover_time" in series:
        result.attrs["turnover_time"] = float(series.turnover_time.mean())
    return result
