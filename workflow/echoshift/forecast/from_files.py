"""The forecaster on files."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from echoshift.files.atomic import is_stream, replacing_all, require_writable
from echoshift.files.plots import signature
from echoshift.forecast.estimator import SeriesForecaster, require_room
from echoshift.forecast.outlook import Outlook
from echoshift.forecast.plot import one_page
from echoshift.forecast.report import backtest_summary
from echoshift.messages import held_back
from echoshift.recordings.cleaning import Missing, cleaned, split_codes
from echoshift.recordings.columns import Column
from echoshift.recordings.continuation import following
from echoshift.recordings.forms import Layout
from echoshift.recordings.options import split_options
from echoshift.recordings.reading import STANDARD_STREAM, read_whole
from echoshift.recordings.recording import Clock, Recording
from echoshift.recordings.writing import band_columns, write_rows

ROWS = Clock("row", counts=True)


def _measured(recording: Recording, missing: Missing) -> Recording:
    """Up to the last row that has an output."""
    declared = np.isin(recording.values, split_codes(missing)[0])
    rows = np.flatnonzero(~(np.isnan(recording.values) | declared).all(axis=1))
    if not len(rows):
        raise ValueError(f"too few rows: {recording.label} has no value of {recording.name(0)}")
    return recording[: rows[-1] + 1]


def _of_the_model(given: list[Column], layout: Layout | None) -> list[Column]:
    """Return a saved model's columns. Only one that was fitted to bare arrays needs their names."""
    own = list(layout.columns) if layout else []
    if layout and not layout.named:
        if len(given) != len(own):
            raise ValueError("the model's columns have no names: give each as --output or --input")
        return given
    if given and [each.name for each in given] != [each.name for each in own]:
        raise ValueError("--output and --input differ from the model's columns: leave them out")
    return own


def _columns(outlook: Outlook, samples: int, seed: int) -> list[Any]:
    """Return each output with its band, then each output's samples, and last the flags."""
    banded = np.array([outlook.values, *outlook.band]).transpose(2, 0, 1)
    drawn = outlook.samples(samples, seed).transpose(2, 0, 1) if samples else banded[:0]
    return [*chain(*banded, *drawn), outlook.extrapolated]


def forecast_series(
    file: Path,
    steps: int,
    out: Path,
    plots: Sequence[Path],
    output: Sequence[str] = (),
    input: Sequence[str] = (),
    source: Sequence[Path] = (),
    model: Path | None = None,
    save: Path | None = None,
    test: Sequence[Path] = (),
    samples: int = 0,
    washout: int | None = None,
    missing: Missing = None,
    seed: int = 0,
    **reading: Any,
) -> str:
    """`echoshift forecast`: write the forecast, its plots and any model, or none of them."""
    forecaster = (
        SeriesForecaster.load(model)
        if model
        else SeriesForecaster(washout=washout, seed=seed, missing=missing)
    )
    wanted = [[Column.of(name) for name in names] for names in (output, input)]
    if model:
        wanted = list(map(_of_the_model, wanted, (forecaster.layout_, forecaster.inputs_)))
        output, missing = output or forecaster.layout_.names, missing or forecaster.missing
    columns, count = [*chain(*wanted)], len(output)
    require_room(steps * count * (1 + samples))
    drawn = {
        f"{name}_{k}": f"{name}: a possible future"
        for name in output
        for k in range(1, samples + 1)
    }
    names = band_columns(output, **drawn, extrapolated="1 where the forecast should be distrusted")

    def read(paths: Sequence[Path]) -> tuple[list[Recording], list[Recording] | None]:
        found = read_whole(paths, columns, split_options(reading, missing)[0])
        columns[:] = found[-1].columns or ()
        # Rows without times are numbered, so that the forecast's can be too.
        found = [r if r.clock else replace(r, time=r.time + 1, clock=ROWS) for r in found]
        series = [_measured(each.take(slice(count)), missing) for each in found]
        return series, [each.take(slice(count, None)) for each in found] if columns[
            count:
        ] else None

    if out != STANDARD_STREAM and not is_stream(out):
        require_writable(out)
    with held_back(), replacing_all([*plots, *filter(None, [save])]) as partial:
        (series, inputs), tests = read([file]), read(test) if test else None
        if inputs and any(len(a) == len(b) for a, b in zip(series, inputs, strict=True)):
            raise ValueError(f"{file} must end in rows that have the future inputs and no outputs")
        if source:
            forecaster = forecaster.fit(*read(source)).adapt(series, inputs=inputs)
        elif not model:
            forecaster.fit(series, inputs)
        outlooks = forecaster.outlooks(series, steps, inputs)
        tables = [_columns(each, samples, seed) for each in outlooks]
        report = forecaster.report()
        if tests:
            backtest = forecaster.backtest(tests[0], steps, tests[1])
            report += "\n" + backtest_summary(backtest, columns[:count])
        futures = [following(each, forecaster.fitted_.sampling, steps) for each in series]
        figure = one_page(outlooks[0], columns[:count], cleaned(series, missing)[0], futures[0])
        for plot in plots:
            figure.savefig(partial[plot], metadata={"Creator": signature("forecast", out)})
        if save:
            forecaster.save(partial[save])
        write_rows(out, names, zip(futures, tables, strict=True))
    return report
