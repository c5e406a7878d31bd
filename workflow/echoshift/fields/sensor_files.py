"""`echoshift fit` and `echoshift predict` where an input or an output is a field."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from echoshift.fields import model_file
from echoshift.fields.field import MEMBER, TIME, Field
from echoshift.fields.kinds import SENSOR
from echoshift.fields.opening import opened
from echoshift.fields.plot import Comparison, sensor_page
from echoshift.fields.sensing import Answers, FieldSensor
from echoshift.fields.sensor_report import Scores, compared, report, whole_validation
from echoshift.fields.writing import require_netcdf, with_band, write_field
from echoshift.files import netcdf
from echoshift.files.atomic import replacing_all
from echoshift.files.models import is_model
from echoshift.files.plots import signature
from echoshift.messages import held_back
from echoshift.recordings.cleaning import Missing, as_codes
from echoshift.recordings.columns import Column
from echoshift.recordings.forms import Data
from echoshift.recordings.options import Reading, split_options
from echoshift.recordings.reading import read_whole
from echoshift.recordings.recording import Sequenced
from echoshift.recordings.writing import write_rows
from echoshift.sensor.from_files import (
    fit_options,
    require_same_columns,
    result_columns,
    result_values,
)
from echoshift.sensor.model import Settings
from echoshift.sensor.plot import MOST_ROWS, one_page
from echoshift.sensor.report import Tested, summary, sweep_dataset, verdict


def _read(paths: Sequence[Path], names: Sequence[str], how: Reading, missing: Missing) -> Data:
    """Return a Field, or Datasets of series if none of these variables lies in space."""
    field = Field.of([opened(each, names, how.time) for each in paths], how.time, how.runs, missing)
    if set(field.parts[0].dims) - {TIME, MEMBER}:
        return field
    untimed = [] if field.timed else [TIME]
    return [part.drop_vars(untimed, errors="ignore").load() for part in field.parts]


def _names(fitted: FieldSensor) -> tuple[list[str], list[str]]:
    inputs = [name for each in fitted.inputs for name in each.grid.names]
    outputs = fitted.outputs.grid.names if fitted.outputs else fitted.sensor.outputs.names
    return inputs or fitted.sensor.inputs.names, outputs


def _loaded(path: Path, names: tuple[Sequence[str], Sequence[str]], options: Any) -> FieldSensor:
    fitted: FieldSensor = model_file.read(path, SENSOR)
    if set(options) - {"mu", "missing"}:
        raise ValueError("a model as --source keeps its own settings")
    require_same_columns(path, names, _names(fitted))
    return fitted.with_settings(fitted.sensor.settings._replace(**{"mu": None} | options))


def fit_field(
    source: Sequence[Path],
    input: Sequence[str],
    output: Sequence[str],
    model: Path,
    plots: Sequence[Path],
    target: Sequence[Path] = (),
    test: Sequence[Path] = (),
    sweep: Path | None = None,
    missing: Missing = None,
    **settings: Any,
) -> str:
    """Write the model, its plots and its sweep, or none of them. Return the report."""
    how, options = fit_options(settings, missing, target)
    if shared := sorted(set(input) & set(output)):
        raise ValueError(f"{shared[0]!r} is named as both an input and an output")

    def read(paths: Sequence[Path]) -> tuple[Data, Data]:
        return _read(paths, input, how, missing), _read(paths, output, how, missing)

    with held_back(), replacing_all([model, *plots, *filter(None, [sweep])]) as partial:
        targets, tests = (read(each) if each else None for each in (target, test))
        if len(source) == 1 and is_model(source[0]):
            fitted, seen = _loaded(source[0], (input, output), options), targets
        else:
            seen = read(source)
            fitted = FieldSensor.fit(*seen, Settings(**options))
        if not seen:
            raise ValueError(f"{source[0]} has no report of its own: give a --target")
        fitted = fitted.adapted(*targets, keep=False) if targets else fitted
        if fitted.outputs:
            text = report(fitted, Scores.of(fitted, *tests) if tests else None)
            truth, value, _ = next(compared(fitted, *(tests or targets or seen)))[:, :MOST_ROWS]
            origin = "The test" if tests else "Snapshots that were fitted, and so are no test"
            found, validation = (
                Comparison(fitted.outputs.grid, truth, value, origin),
                whole_validation(fitted),
            )
            figure = sensor_page(verdict(validation), validation, found)
        else:
            tested = Tested.of(fitted.sensor, *fitted.read(*tests)) if tests else None
            text, figure = summary(fitted.sensor, tested), one_page(fitted.sensor, tested)
        for plot in plots:
            figure.savefig(partial[plot], metadata={"Creator": signature("fit", model)})
        if sweep:
            netcdf.write(sweep_dataset(fitted.sensor), partial[sweep])
        model_file.write(partial[model], SENSOR, fitted)
    return text


def _write_series(out: Path, fitted: FieldSensor, answers: Answers, runs: str) -> None:
    blocks = []
    for number, each in enumerate(answers.modal):
        sequence = Sequenced(runs, number) if len(answers.modal) > 1 else None
        blocks.append((replace(each.rows, sequence=sequence), result_values(each)))
    write_rows(out, result_columns(fitted.sensor), blocks)


def _write_snapshots(out: Path, fitted: FieldSensor, answers: Answers) -> None:
    assert fitted.outputs
    assert fitted.form
    require_netcdf(out)
    form, names = fitted.form, answers.user_names
    if len(answers.frames) > 1:
        raise ValueError("the runs of a table have no common times: predict for each in turn")
    frame = answers.frames[0]
    size = max(fitted.outputs.grid.block_rows * frame.sizes[TIME] // frame.size, 1)

    def blocks() -> Iterator[xr.Dataset]:
        for start in range(0, frame.sizes[TIME], size):
            own = frame.isel({TIME: slice(start, start + size)})
            parts = [*fitted.datasets(answers, own, False), *fitted.datasets(answers, own, True)]
            yield with_band(*map(form.ordered, parts)).rename(names)

    flags = frame.copy(data=answers.stacked("extrapolated")[frame.values]).rename(names)
    write_field(out, flags, names.get(TIME, TIME), blocks())


def predict_field(
    model: Path,
    file: Path,
    out: Path,
    missing: Sequence[str] = (),
    measured: Sequence[str] = (),
    **reading: Any,
) -> None:
    fitted: FieldSensor = model_file.read(model, SENSOR)
    codes = [*as_codes(fitted.sensor.settings.missing), *missing]
    fitted = fitted.with_settings(fitted.sensor.settings._replace(missing=codes))
    how, (inputs, outputs) = split_options(reading, codes)[0], _names(fitted)
    if measured and sorted(measured) != sorted(outputs):
        raise ValueError(f"--measured must name all of the outputs: {', '.join(outputs)}")
    with held_back():
        if fitted.inputs or file.is_dir() or (file.is_file() and netcdf.is_netcdf(file)):
            X = _read([file], inputs, how, codes)
        else:
            X = read_whole([file], list(map(Column.of, inputs)), how)
        answers = fitted.answers(X, _read([file], outputs, how, codes) if measured else None)
        if np.isnan(answers.stacked("value")).all():
            raise ValueError(
                f"too few rows: {file} has no unbroken segment longer than the model's warm-up of "
                f"{fitted.sensor.washout} steps"
            )
        if fitted.outputs:
            _write_snapshots(out, fitted, answers)
        else:
            _write_series(out, fitted, answers, how.runs or MEMBER)
