"""The soft sensor, against the paper's method and against scratch and reuse.

Ours sees the source and one window, with as many unlabelled rows before it. It sees neither the
test data nor the target's long-run statistics, both of which the paper's method uses.
"""

from typing import Any

import numpy as np
import xarray as xr

from echoshift.esn.readout import Array
from echoshift.esn.segments import Segment
from echoshift.files.labelled import labelled
from echoshift.papers.extensions.window_scores import recording, score
from echoshift.papers.inubushi_goto.spans import Span, split
from echoshift.papers.inubushi_goto.sweep import aggregate
from echoshift.papers.inubushi_goto.transfer import reduce_test, transfer_batch
from echoshift.sensor.adaptation import METHODS, Adaptation
from echoshift.sensor.source import SourceModel, fit_source

UNSEEN_TEST_ROWS = 10_000  # What the default series have left after the windows.


def score_paper_method(
    series: xr.Dataset,
    reservoirs: xr.Dataset,
    source: xr.Dataset,
    mu: dict[str, int],
    test_rows: int,
    test_length: float,
    **protocol: Any,
) -> xr.Dataset:
    length = min(test_length, test_rows * series.attrs["interval"])
    test = reduce_test(series, reservoirs, test_length=length, **protocol)
    batch = transfer_batch(series, reservoirs, source, test, 0, protocol["samples"], mu)
    sweep = aggregate([batch], source, test)
    return (
        sweep[["best_mse"]]
        .assign(windows=test.windows, tests=test.tests)
        .assign_attrs(washout=protocol["washout"])
    )


def _fit(inputs: Array, outputs: Array, rows: int, seed: int, lead: int) -> SourceModel:
    each = rows // len(inputs)
    segments = [Segment.on_grid(u[:each], y[:each]) for u, y in zip(inputs, outputs, strict=True)]
    return fit_source(segments, seed=seed, longest_washout=lead).source


def _scores(
    source: SourceModel, windows: list[Segment], tests: list[Segment], variance: float
) -> xr.Dataset:
    adaptations = (Adaptation(source, [window]) for window in windows)
    found = [
        [score(each.model(method).ensemble, tests) for method in METHODS] for each in adaptations
    ]
    errors, coverage, widths = np.transpose(found)
    return labelled(
        approach=("approach", list(METHODS), "approach"),
        mse=("approach sample", errors / variance, "test error, over the target's variance"),
        coverage=("approach sample", coverage, "share of the test rows within the band"),
        width=("approach sample", widths / variance**0.5, "mean width of the band, in deviations"),
    )


def score_ours(
    source: xr.Dataset, target: xr.Dataset, paper: xr.Dataset, seed: int, source_rows: int
) -> xr.Dataset:
    names = paper.attrs["input"], paper.attrs["output"]
    known, new = (
        [np.stack([each[name].values for name in np.atleast_1d(part)], axis=-1) for part in names]
        for each in (source, target)
    )
    lead = round(min(paper.attrs["washout"], paper.attrs["window"]) / target.attrs["interval"])
    windows, tests = (
        [recording(new[0], new[1], Span(*span), lead) for span in paper[kind].values.tolist()]
        for kind in ("windows", "tests")
    )
    fitted = _fit(known[0], known[1], source_rows, seed, lead)
    label = f"{paper.attrs['source']} →\n{paper.attrs['target']}"
    return _scores(fitted, windows, tests, new[1].var()).assign_attrs(
        label=label, paper=paper.best_mse.values
    )


def score_unseen(
    source: xr.Dataset,
    target: xr.Dataset,
    inputs: list[int],
    output: int,
    window_rows: int,
    windows: int,
    seed: int,
    source_rows: int,
    test_rows: int,
) -> xr.Dataset:
    if max(*inputs, output) >= source.sizes["component"]:
        raise ValueError(f"the state has only the components 0 to {source.sizes['component'] - 1}")
    known, new = (
        [each.state.values[..., part] for part in (inputs, [output])] for each in (source, target)
    )
    members, rows, _ = new[0].shape
    layout = split(
        members, rows, 1, window_rows, min(test_rows, UNSEEN_TEST_ROWS), window_rows, windows
    )
    samples, tests = (
        [recording(new[0], new[1], span, window_rows) for span in spans] for spans in layout
    )
    fitted = _fit(known[0], known[1], source_rows, seed, window_rows)
    return _scores(fitted, samples, tests, new[1].var()).assign_attrs(label=source.attrs["system"])


def summarise(**cases: list[xr.Dataset]) -> xr.Dataset:
    """Medians over the windows for each seed. A method that a case does not run is NaN."""
    methods = ["paper", *METHODS]
    errors, coverage, widths, extremes, worst = [], [], [], [], []
    for seeds in cases.values():
        joined = xr.concat(seeds, "seed")
        medians = (
            joined.mse.median("sample").reindex(approach=methods).transpose("approach", "seed")
        )
        medians[0] = np.median(seeds[0].attrs.get("paper", np.nan))
        errors.append(medians.values)
        bands = joined.coverage.sel(approach="transfer").values
        coverage.append(bands.mean())
        widths.append(float(joined.width.sel(approach="transfer").median()))
        extremes.append(np.quantile(bands, [0.1, 0.9]))
        rival = medians.sel(approach=["scratch", "reuse"]).min("approach", skipna=False)
        worst.append(float((medians.sel(approach="transfer") / rival).max(skipna=False)))
    return labelled(
        case=("case", list(cases), "case"),
        label=("case", [seeds[0].attrs["label"] for seeds in cases.values()], "source and target"),
        approach=("approach", methods, "method; for `paper`, the median over its reservoirs"),
        mse=("case approach seed", errors, "median test error, over the target's variance"),
        worst_ratio=(
            "case",
            worst,
            "transfer over the better of scratch and reuse, in the worst seed",
        ),
        coverage=("case", coverage, "share of the test rows within the 90% band"),
        width=("case", widths, "median over the windows of its mean width, in deviations"),
        coverage_range=("case decile", extremes, "first and last decile of that, over the windows"),
    )
