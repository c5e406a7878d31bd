"""The soft sensor, the paper's method and a linear filter, on the same windows and test rows.

Ours sees the source and one window, with unlabelled rows before it. It sees neither the test data
nor the target's long-run statistics.
"""

from math import ceil

import numpy as np
import xarray as xr

from echoshift.esn.readout import Array
from echoshift.esn.segments import Segment
from echoshift.files.labelled import labelled
from echoshift.papers.extensions.paper_rivals import Layout, paper_rivals
from echoshift.papers.extensions.window_scores import recording, score
from echoshift.papers.inubushi_goto.domain import Domain
from echoshift.papers.inubushi_goto.spans import Span, Split, split
from echoshift.papers.inubushi_goto.transfer import transfer_rates
from echoshift.papers.naming import pair_name
from echoshift.sensor.source import fit_source
from echoshift.sensor.target import FEWEST_LABELS, Target

OURS = ("transfer", "scratch", "reuse")
Column = str | int  # A variable, or a component of the state.


def _named(series: xr.Dataset, columns: list[Column], members: int | None = None) -> xr.Dataset:
    def variable(column: Column) -> xr.DataArray:
        if isinstance(column, str):
            return series[column]
        if column >= (count := series.sizes["component"]):
            raise ValueError(f"the state has only the components 0 to {count - 1}")
        return series.state[..., column]

    found = {str(column): variable(column)[:members].load() for column in columns}
    return xr.Dataset(found, attrs=series.attrs)


def _spans(series: xr.Dataset, washout: int, most: int, window: int = 0, windows: int = 0) -> Split:
    """The windows, and then up to `most` rows."""
    members, rows = series.sizes["member"], series.sizes["time"]
    # A member may end with less than a window, which is lost if another has yet to be placed.
    filled, rest = divmod(windows - 1, max((rows - washout) // window, 1)) if windows else (0, -1)
    left = (members - filled) * (rows - washout) - (rest + 1) * window
    return split(members, rows, 1, washout, min(most, max(left, 1)), window, windows)


def _ours(
    source: xr.Dataset, target: xr.Dataset, names: list[str], layout: Layout, lead: int, seed: int
) -> Array:
    """Error, coverage and width: (score, method, length, window). NaN if a window is too short."""
    known, new = (np.stack([each[n].values for n in names], axis=-1) for each in (source, target))
    segments = [
        Segment.on_grid(*np.hsplit(known[member, start:stop], [-1]))
        for member, start, stop in layout.source
    ]
    learnt, fitted = fit_source(segments, seed=seed, longest_washout=lead)
    inputs, outputs = new[..., :-1], new[..., -1:]
    tests = [recording(inputs, outputs, span, lead) for span in layout.tests]
    found = np.full((len(layout.lengths), len(layout.windows), len(OURS), 3), np.nan)
    found[:, :, -1] = score(fitted.ensemble, tests)
    for scores, rows in zip(found, layout.lengths, strict=True):
        for index, (member, start, _) in enumerate(layout.windows * (rows >= FEWEST_LABELS)):
            window = recording(inputs, outputs, Span(member, start, start + rows), lead)
            own = Target(learnt, [window])
            scores[index, :-1] = [score(own.ensemble(own.outcome(mu)), tests) for mu in (None, 0)]
    return (found / (outputs.var(), 1, outputs.std())).transpose(3, 2, 0, 1)


def compare(
    source: xr.Dataset,
    target: xr.Dataset,
    reservoirs: xr.Dataset,
    inputs: Column | list[Column],
    output: Column,
    washout: int,
    window_rows: int,
    lengths: list[int],
    windows: int,
    source_rows: int,
    test_rows: int,
    mu: dict[str, int],
    seed: int,
) -> xr.Dataset:
    """All lengths are in rows. `window_rows` is the one among `lengths` that the tables show."""
    columns = [*(inputs if isinstance(inputs, list) else [inputs]), output]
    names, needed = list(map(str, columns)), ceil(source_rows / (source.sizes["time"] - washout))
    known, new = _named(source, columns, needed), _named(target, columns)
    samples, tests = _spans(new, washout, test_rows, max(lengths), windows)
    layout = Layout(_spans(known, washout, source_rows).rest, samples, tests, lengths)
    domains = [Domain(each, names[:-1], names[-1]) for each in (known, new)]
    rivals = paper_rivals(domains[0], domains[1], reservoirs, layout, transfer_rates(**mu))
    errors, coverage, widths = _ours(known, new, names, layout, min(washout, window_rows), seed)
    result = labelled(
        approach=("approach", [*rivals, *OURS], "method"),
        rows=("rows", lengths, "labelled rows in a window"),
        mse=("approach rows sample", [*rivals.values(), *errors], "test error over the variance"),
        coverage=("rows sample", coverage[0], "share of the test rows within our 90% band"),
        width=("rows sample", widths[0], "mean width of that band, in deviations"),
    ).assign_attrs(
        label=pair_name(source, target),
        task=f"{output} from {names[0] if len(names) == 2 else f'{len(names) - 1} inputs'}",
        window_rows=window_rows,
        interval=target.attrs["interval"],
        test_rows=sum(stop - start for _, start, stop in tests),
        source_rows=sum(stop - start for _, start, stop in layout.source),
    )
    if "turnover_time" in target:
        result.attrs["turnover_time"] = float(target.turnover_time.mean())
    return result
