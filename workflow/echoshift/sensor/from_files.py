"""The soft sensor on files: whole columns for fitting, and a stream for predicting."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from echoshift.files import netcdf
from echoshift.files.atomic import is_stream, replacing_all
from echoshift.files.models import is_model
from echoshift.files.plots import signature
from echoshift.messages import held_back, notes
from echoshift.recordings.cleaning import Missing, as_codes, split_codes
from echoshift.recordings.columns import Column
from echoshift.recordings.forms import Layout
from echoshift.recordings.reading import STANDARD_STREAM, read_file, read_whole
from echoshift.recordings.recording import Recording
from echoshift.recordings.resampling import describe_clock
from echoshift.recordings.sampling import Sampling
from echoshift.recordings.training import as_segments
from echoshift.recordings.writing import band_columns, write_rows
from echoshift.sensor import model_file
from echoshift.sensor.adaptation import affordable_washout
from echoshift.sensor.model import MOST_INPUTS, MOST_OUTPUTS, Recordings, Sensor, Settings
from echoshift.sensor.prediction import answers, at_labels
from echoshift.sensor.report import summary, sweep_dataset


def _fit(
    sources: Sequence[Path],
    targets: Sequence[Path],
    inputs: Sequence[str],
    outputs: Sequence[str],
    read: Callable[[Sequence[Path], Sequence[Column]], tuple[Recordings, Recordings]],
    options: dict[str, Any],
) -> Sensor:
    """`sources` may be one saved model, whose source fit is then used again."""
    if any(map(is_model, sources)):
        if len(sources) > 1 or set(options) - {"mu", "missing"}:
            raise ValueError(
                "a model as --source takes no other source, and keeps its own settings"
            )
        sensor = model_file.read(sources[0])
        known = sensor.inputs.names, sensor.outputs.names
        if [sorted(inputs), sorted(outputs)] != list(map(sorted, known)):
            raise ValueError(
                f"{sources[0]} infers {', '.join(known[1])} from {', '.join(known[0])}"
            )
        if not (targets or sensor.validations):
            raise ValueError(f"{sources[0]} has no report of its own: give a --target")
        options.setdefault("mu", None)
        sensor = replace(sensor, settings=sensor.settings._replace(**options))
        target = targets and read(targets, sensor.inputs.columns + sensor.outputs.columns)
    else:
        X, y = read(sources, [Column.of(name) for name in (*inputs, *outputs)])
        layouts = Layout.of(X, "the inputs", MOST_INPUTS), Layout.of(y, "the outputs", MOST_OUTPUTS)
        target = targets and read(targets, layouts[0].columns + layouts[1].columns)
        if target and "washout" not in options:
            segments = as_segments(*target, Sampling.of(X), options.get("missing"))
            options["washout"] = affordable_washout(segments)
        sensor = Sensor.fit(X, y, layouts, len(outputs) == 1, Settings(**options))
    return sensor.adapt(*target) if target else sensor


def fit_files(
    source: Sequence[Path],
    input: Sequence[str],
    output: Sequence[str],
    model: Path,
    plots: Sequence[Path],
    target: Sequence[Path] = (),
    test: Sequence[Path] = (),
    sweep: Path | None = None,
    time: str | None = None,
    missing: Missing = None,
    **settings: float | None,
) -> str:
    """`echoshift fit`: write the model, its plots and its sweep, or none. Gives the report."""
    from echoshift.sensor.plot import one_page  # Spares `predict` the import of matplotlib.

    def read(paths: Sequence[Path], columns: Sequence[Column]) -> tuple[Recordings, Recordings]:
        found = read_whole(paths, columns, time, split_codes(missing)[1])
        X, y = ([r.take(part) for r in found] for part in np.s_[: len(input), len(input) :])
        return X, y

    given: dict[str, Any] = settings | {"missing": as_codes(missing) or None}
    options = {name: value for name, value in given.items() if value is not None}
    if "mu" in options and not target:
        raise ValueError("mu is the rate of transfer to a target, but there is none")
    with held_back(), replacing_all([model, *plots, *filter(None, [sweep])]) as partial:
        if test:  # A fault in these files is found before the work.
            read(test, [Column.of(name) for name in (*input, *output)])
        sensor = _fit(source, target, input, output, read, options)
        columns = sensor.inputs.columns + sensor.outputs.columns
        report = summary(sensor, at_labels(sensor, *read(test, columns)) if test else None)
        figure = one_page(sensor)
        for plot in plots:
            figure.savefig(partial[plot], metadata={"Creator": signature("fit", model)})
        if sweep:
            netcdf.write(sweep_dataset(sensor), partial[sweep])
        model_file.write(partial[model], sensor)
    return report


def _predictions(
    sensor: Sensor, path: Path, time: str | None, live: bool
) -> Iterator[tuple[Recording, list[Any]]]:
    blocks = read_file(path, sensor.inputs.columns, time, split_codes(sensor.settings.missing)[1])
    answered = seen = False
    for _, sequence in groupby(blocks, lambda block: block.sequence):
        for answer in answers(sensor, sequence):
            if live and not seen:
                notes.info("%s.", describe_clock(answer.rows))
            answered, seen = answered or bool(np.isfinite(answer.value).any()), True
            edges = np.stack([answer.value, answer.low, answer.high], axis=-1)
            yield answer.rows, [*edges.reshape(len(edges), -1).T, answer.extrapolated]
    if not answered:
        raise ValueError(
            f"too few rows: {path} has no unbroken segment longer than the model's warm-up of "
            f"{sensor.washout} steps of {sensor.sampling.interval:.6g}"
        )


def predict_file(
    model: Path, file: Path, out: Path, time: str | None = None, missing: Sequence[str] = ()
) -> None:
    """`echoshift predict`. Codes that were declared for the fit still count."""
    sensor = model_file.read(model)
    codes = [*as_codes(sensor.settings.missing), *missing]
    sensor = replace(sensor, settings=sensor.settings._replace(missing=codes))
    flag = "whether the inputs are unlike any that the model was fitted on"
    columns = band_columns(sensor.outputs.names, extrapolated=flag)
    live = file == STANDARD_STREAM or is_stream(file)
    with nullcontext() if live else held_back():
        write_rows(out, columns, _predictions(sensor, file, time, live))
