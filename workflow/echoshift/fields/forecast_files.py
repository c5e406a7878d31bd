"""`echoshift forecast` for a field."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from echoshift.fields import model_file
from echoshift.fields.field import MEMBER, TIME, Field
from echoshift.fields.forecasting import FieldForecaster
from echoshift.fields.kinds import FORECASTER
from echoshift.fields.opening import opened
from echoshift.fields.outlook import FieldOutlook
from echoshift.fields.plot import Comparison, forecast_page
from echoshift.fields.writing import require_netcdf, with_band, write_field
from echoshift.files.atomic import replacing_all, require_writable
from echoshift.files.plots import signature
from echoshift.forecast.histories import read_inputs
from echoshift.forecast.report import backtest_summary, horizon_sentence
from echoshift.messages import held_back
from echoshift.recordings.cleaning import Missing
from echoshift.recordings.columns import Column
from echoshift.recordings.forms import Data


def _measured(field: Field) -> int:
    """Return the snapshots up to the last that has a value, since later rows have only inputs."""
    run = field.runs[0]
    name, array = next(iter(run.data.items()))
    space = [str(each) for each in array.dims if each != TIME]
    rows = (row for row in range(len(run), 0, -1))
    return next((r for r in rows if np.isfinite(run.read(str(name), space, [r - 1])).any()), 1)


def _example(
    fitted: FieldForecaster, field: Field, inputs: Data, steps: int, origin: str
) -> Comparison | None:
    """Forecast the last rows of the first run from those before them, if there are enough."""
    run, known = fitted.runs_of(field)[0], read_inputs(inputs, fitted.known, field.clocks)[0]
    steps = min(steps, int(run.ages(fitted.sampling)[-1]) + 1 - fitted.model.washout)
    if steps < 1:
        return None
    found = fitted.model.outlook(fitted.grid, run.until(-steps), known and known[: len(run)], steps)
    truth = found.grid.read(found.grid.matched(run) or run, slice(-steps, None))
    return Comparison(found.grid, truth, found.values, f"A forecast of the last {steps} {origin}")


def forecast_field(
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
    time: str | None = None,
    runs: str | None = None,
    **of_text_files: Any,
) -> str:
    """Write the forecast, its plots and any model, or none of them. Return the report."""
    require_netcdf(out)
    require_writable(out)
    parameters = {"washout": washout, "seed": seed, "missing": missing, "time": time, "runs": runs}
    if model:
        stored = model_file.read(model, FORECASTER)
        fitted, given = stored["fitted"], {key: value for key, value in parameters.items() if value}
        parameters = stored["parameters"] | given
        output, input = output or fitted.grid.names, input or (fitted.known and fitted.known.names)
    reading: Any = [parameters[key] for key in ("time", "runs", "missing")]

    def read(paths: Sequence[Path]) -> tuple[Field, Data]:
        known = Field.of([opened(p, input, reading[0]) for p in paths], *reading) if input else None
        if known and any(set(part.dims) - {TIME, MEMBER} for part in known.parts):
            raise ValueError("a forecaster's inputs must be series, with no dimension of space")
        data = [opened(each, output, reading[0]) for each in paths]
        field = Field.of(data, *reading)
        if known:
            parts = zip(data, field.user_names, strict=True)
            cut = (
                own.isel({names.get(TIME, TIME): slice(_measured(Field.of(own, *reading)))})
                for own, names in parts
            )
            field = Field.of(list(cut), *reading)
        return field, known and [part.load() for part in known.parts]

    with held_back(), replacing_all([*plots, *filter(None, [save])]) as partial:
        (field, inputs), tests = read([file]), read(test) if test else None
        if source:
            fitted = FieldForecaster.fit(*read(source), None, washout, seed)
            fitted = fitted.adapted(field, inputs, None, washout, seed, None)
        elif not model:
            fitted = FieldForecaster.fit(field, inputs, None, washout, seed)
        outlooks, report = fitted.outlooks(field, steps, inputs, None), fitted.report()
        if tests:
            backtest = fitted.backtest(tests[0], steps, tests[1], None)
            report += "\n" + backtest_summary(backtest, [Column(fitted.grid.subject)])

        def part(values: Any) -> xr.Dataset:
            return field.in_its_form(fitted.datasets(field, outlooks, values))[0]

        parts = (lambda each: each.values), FieldOutlook.low, FieldOutlook.high
        answer = with_band(*map(part, parts))
        if samples:
            drawn = part(lambda each: each.drawn(samples, seed))
            answer = answer.assign({f"{name}_samples": array for name, array in drawn.items()})
        if plots:
            origin = "steps of the test" if tests else f"steps of {file.name}, which are no test"
            example = _example(fitted, *(tests or (field, inputs)), steps, origin)
            shown = fitted.skill, outlooks[0].grid, outlooks[0].values
            figure = forecast_page(horizon_sentence(fitted.skill), *shown, example)
        for plot in plots:
            figure.savefig(partial[plot], metadata={"Creator": signature("forecast", out)})
        if save:
            model_file.write(
                partial[save], FORECASTER, {"fitted": fitted, "parameters": parameters}
            )
        frame, names = field.following(fitted.sampling, steps)[0], field.user_names[0]
        flags = np.reshape([each.extrapolated for each in outlooks], frame.shape)
        along = str(names.get(TIME, TIME))
        write_field(out, frame.copy(data=flags).rename(names), along, [answer])
    return report
