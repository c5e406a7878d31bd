"""The soft sensor on files: whole columns for fitting, and a stream for predicting."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from echoshift.esn.readout import Array
from echoshift.files import netcdf
from echoshift.files.atomic import is_stream, replacing_all
from echoshift.files.models import is_model
from echoshift.files.plots import signature
from echoshift.messages import held_back, notes
from echoshift.recordings.cleaning import Missing, as_codes, without_codes
from echoshift.recordings.columns import Column
from echoshift.recordings.options import Reading, split_options
from echoshift.recordings.reading import STANDARD_STREAM, read_file, read_whole
from echoshift.recordings.recording import Recording
from echoshift.recordings.resampling import describe_clock
from echoshift.recordings.writing import band_columns, write_rows
from echoshift.sensor import model_file
from echoshift.sensor.model import Recordings, Sensor
from echoshift.sensor.prediction import Answer, answers
from echoshift.sensor.report import Tested, summary, sweep_dataset

if TYPE_CHECKING:  # `predict` is spared the import of scikit-learn.
    from echoshift.sensor.estimator import SeriesESN


def fit_options(
    settings: dict[str, Any], missing: Missing, target: Sequence[Path]
) -> tuple[Reading, dict[str, Any]]:
    """Return how `fit` is to read its files, and the estimator's parameters that were given."""
    how, settings = split_options(settings, missing)
    given: dict[str, Any] = settings | {"missing": as_codes(missing) or None}
    options = {name: value for name, value in given.items() if value is not None}
    if "mu" in options and not target:
        raise ValueError("mu is the rate of transfer to a target, but there is none")
    return how, options


def require_same_columns(
    path: Path, given: tuple[Sequence[str], ...], known: tuple[Sequence[str], ...]
) -> None:
    """Refuse inputs and outputs other than those of the saved model that serves as a source."""
    if list(map(sorted, given)) != list(map(sorted, known)):
        raise ValueError(f"{path} infers {', '.join(known[1])} from {', '.join(known[0])}")


def result_columns(sensor: Sensor) -> dict[str, str]:
    flag = "whether the inputs are unfamiliar, or the row rests on one that was filled in"
    return band_columns(sensor.outputs.names, extrapolated=flag)


def result_values(answer: Answer) -> list[Any]:
    """Return an answer's values, in the order of `result_columns`."""
    edges = np.stack([answer.value, answer.low, answer.high], axis=-1)
    return [*edges.reshape(len(edges), -1).T, answer.extrapolated]


def _source(
    sources: Sequence[Path],
    inputs: Sequence[str],
    outputs: Sequence[str],
    read: Callable[[Sequence[Path], Sequence[Column]], tuple[Recordings, Recordings]],
    options: dict[str, Any],
) -> SeriesESN:
    """`sources` may be one saved model, whose source fit is then used again."""
    from echoshift.sensor.estimator import SeriesESN

    if not any(map(is_model, sources)):
        return SeriesESN(**options).fit(*read(sources, list(map(Column.of, (*inputs, *outputs)))))
    if len(sources) > 1 or set(options) - {"mu", "missing"}:
        raise ValueError("a model as --source takes no other source, and keeps its own settings")
    model = SeriesESN.load(sources[0])
    known = model.sensor_.inputs.names, model.sensor_.outputs.names
    require_same_columns(sources[0], (inputs, outputs), known)
    return model.set_params(**{"mu": None} | options)


def fit_series(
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
    """`echoshift fit`: write the model, its plots and its sweep, or none. Gives the report."""
    from echoshift.sensor.plot import one_page  # Spares `predict` the import of matplotlib.

    how, options = fit_options(settings, missing, target)

    def read(paths: Sequence[Path], columns: Sequence[Column]) -> tuple[Recordings, Recordings]:
        found = read_whole(paths, columns, how)
        X, y = ([r.take(part) for r in found] for part in np.s_[: len(input), len(input) :])
        return X, y

    with held_back(), replacing_all([model, *plots, *filter(None, [sweep])]) as partial:
        for paths in filter(None, (target, test)):  # A fault in these is found before the work.
            read(paths, [Column.of(name) for name in (*input, *output)])
        fitted = _source(source, input, output, read, options)
        columns = fitted.sensor_.inputs.columns + fitted.sensor_.outputs.columns
        sensor = (fitted.adapt(*read(target, columns)) if target else fitted).sensor()
        if not sensor.validations:
            raise ValueError(f"{source[0]} has no report of its own: give a --target")
        tested = Tested.of(sensor, *read(test, columns)) if test else None
        report, figure = summary(sensor, tested), one_page(sensor, tested)
        for plot in plots:
            figure.savefig(partial[plot], metadata={"Creator": signature("fit", model)})
        if sweep:
            netcdf.write(sweep_dataset(sensor), partial[sweep])
        model_file.write(partial[model], sensor)
    return report


def _predictions(
    sensor: Sensor, path: Path, how: Reading, live: bool, measured: Sequence[str]
) -> Iterator[tuple[Recording, list[Any]]]:
    known, missing = sensor.outputs.columns, sensor.settings.missing
    if unknown := [name for name in measured if Column.of(name).name not in sensor.outputs.names]:
        raise ValueError(
            f"{unknown[0]!r} is no output: the model has {', '.join(sensor.outputs.names)}"
        )
    outputs = [sensor.outputs.names.index(Column.of(name).name) for name in dict.fromkeys(measured)]
    count, columns = (
        len(sensor.inputs.columns),
        [*sensor.inputs.columns, *(known[i] for i in outputs)],
    )

    def split(block: Recording) -> tuple[Recording, Array | None]:
        if not outputs:
            return block, None
        values = np.full((len(block), len(known)), np.nan)
        values[:, outputs] = without_codes(block.values[:, count:], missing)
        return block.take(slice(count)), values

    blocks, answered, seen = read_file(path, columns, how), False, False
    for _, sequence in groupby(blocks, lambda block: block.sequence):
        for answer in answers(sensor, map(split, sequence)):
            if live and not seen:
                notes.info("%s.", describe_clock(answer.rows))
            answered, seen = answered or bool(np.isfinite(answer.value).any()), True
            yield answer.rows, result_values(answer)
    if not answered:
        raise ValueError(
            f"too few rows: {path} has no unbroken segment longer than the model's warm-up of "
            f"{sensor.washout} steps of {sensor.sampling.interval:.6g}"
        )


def predict_series(
    model: Path,
    file: Path,
    out: Path,
    missing: Sequence[str] = (),
    measured: Sequence[str] = (),
    **reading: Any,
) -> None:
    """`echoshift predict`. Codes that were declared for the fit still count."""
    sensor = model_file.read(model)
    codes = [*as_codes(sensor.settings.missing), *missing]
    sensor = replace(sensor, settings=sensor.settings._replace(missing=codes))
    columns = result_columns(sensor)
    live = file == STANDARD_STREAM or is_stream(file)
    with nullcontext() if live else held_back():
        write_rows(
            out,
            columns,
            _predictions(sensor, file, split_options(reading, codes)[0], live, measured),
        )
