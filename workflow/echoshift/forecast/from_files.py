"""The forecaster on files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from echoshift.files.atomic import is_stream, replacing_all, require_writable
from echoshift.files.plots import signature
from echoshift.forecast.estimator import Forecaster
from echoshift.forecast.histories import interval_of
from echoshift.forecast.plot import one_page
from echoshift.forecast.tuned import Tuned
from echoshift.messages import held_back
from echoshift.recordings.cleaning import Missing, cleaned, split_codes
from echoshift.recordings.columns import Column
from echoshift.recordings.continuation import following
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


def forecast_file(
    file: Path,
    output: Sequence[str],
    steps: int,
    out: Path,
    plots: Sequence[Path],
    input: Sequence[str] = (),
    source: Sequence[Path] = (),
    time: str | None = None,
    missing: Missing = None,
    seed: int = 0,
) -> str:
    """`echoshift forecast`: write the forecast and its plots, or none. Gives the report."""
    columns, names = [Column.of(name) for name in (*output, *input)], band_columns(output)

    def read(paths: Sequence[Path]) -> tuple[list[Recording], list[Recording] | None]:
        found = read_whole(paths, columns, time, split_codes(missing)[1])
        columns[:] = found[-1].columns or ()
        # Rows without times are numbered, so that the forecast's can be too.
        found = [r if r.clock else replace(r, time=r.time + 1, clock=ROWS) for r in found]
        series = [_measured(each.take(slice(len(output))), missing) for each in found]
        return series, [each.take(slice(len(output), None)) for each in found] if input else None

    if out != STANDARD_STREAM and not is_stream(out):
        require_writable(out)
    with held_back(), replacing_all(plots) as partial:
        (series, inputs), forecaster = read([file]), Forecaster(seed=seed, missing=missing)
        if inputs and any(len(a) == len(b) for a, b in zip(series, inputs, strict=True)):
            raise ValueError(f"{file} must end in rows that have the future inputs and no outputs")
        if source:
            forecaster = forecaster.fit(*read(source)).adapt(series, inputs=inputs)
        else:
            forecaster.fit(series, inputs)
        found = forecaster.forecasts(series, steps, inputs)
        futures = [
            following(each, interval_of(each, forecaster.fitted_.sampling), steps)
            for each in series
        ]
        assert isinstance(forecaster.fitted_, Tuned)
        history = cleaned(series, missing)[0]
        figure = one_page(forecaster.fitted_, columns[: len(output)], history, futures[0], found[0])
        for plot in plots:
            figure.savefig(partial[plot], metadata={"Creator": signature("forecast", out)})
        tables = (list(each.transpose(2, 0, 1).reshape(-1, steps)) for each in found)
        write_rows(out, names, zip(futures, tables, strict=True))
    return forecaster.report()
