"""`TransferESN` on files: whole columns for fitting, and a stream for predicting."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from echoshift.esn.segments import runs
from echoshift.files import netcdf
from echoshift.files.atomic import replacing
from echoshift.files.models import is_model
from echoshift.recordings.cells import Array
from echoshift.recordings.reading import Chunk, read_chunks
from echoshift.recordings.recording import Recording, common_interval, report_breaks
from echoshift.recordings.writing import write_predictions
from echoshift.sensor.estimator import TransferESN
from echoshift.sensor.report import summary, sweep_dataset
from echoshift.sensor.source import SHORTEST_WASHOUT

MOST_VALUES = 200_000_000  # In the chosen columns of the source, or of the target: 1.6 GB.


def _recording(path: Path, chunks: Sequence[Chunk], names: Sequence[str]) -> Recording:
    clock, values = chunks[0].clock, np.vstack([chunk.values for chunk in chunks])
    times = [chunk.time * clock.seconds for chunk in chunks if clock and chunk.time is not None]
    return Recording(
        values, tuple(names), np.concatenate(times) if times else None, label=str(path)
    )


def _read(paths: Sequence[Path], names: Sequence[str], time: str | None) -> list[Recording]:
    recordings, values = [], 0
    for path in paths:
        for _, sequence in groupby(read_chunks(path, names, time), lambda chunk: chunk.sequence):
            chunks = []
            for chunk in sequence:
                chunks.append(chunk)
                if (values := values + chunk.values.size) > MOST_VALUES:
                    raise ValueError(
                        f"{path}: over {MOST_VALUES:,} values to fit on; use a part of it"
                    )
            recordings.append(_recording(path, chunks, names))
    if not recordings:
        raise ValueError(f"too few rows: {paths[0]} has none")
    return recordings


def _affordable_washout(target: Sequence[Recording], inputs: int) -> int:
    """The most warm-up that still leaves two thirds of the target's labelled rows to learn from."""
    ages = [
        np.flatnonzero(~np.isnan(each.values[run, inputs:]).all(axis=1))
        for each in target
        for run in runs(each.values[:, :inputs], each.restarts())
    ]
    labelled = np.concatenate(ages or [np.empty(0, int)])
    if not len(labelled):
        raise ValueError("too few rows: no row of the target has both its inputs and an output")
    return max(int(np.quantile(labelled, 1 / 3)), SHORTEST_WASHOUT)


def _fit(
    sources: Sequence[Path],
    targets: Sequence[Path],
    inputs: list[str],
    outputs: list[str],
    time: str | None,
    mu: float | None,
    settings: dict[str, int],
) -> TransferESN:
    """`sources` may be one saved model, whose source fit is then used again."""
    names = inputs + outputs
    target = _read(targets, names, time)

    def parts(recordings: list[Recording]) -> tuple[list[Recording], list[Recording]]:
        return [r.select(inputs, True) for r in recordings], [
            r.select(outputs, True) for r in recordings
        ]

    if any(map(is_model, sources)):
        if len(sources) > 1 or settings:
            raise ValueError(
                "a model as --source takes no other source, and keeps its own settings"
            )
        estimator = TransferESN.load(sources[0]).set_params(mu=mu)
        known = estimator.columns_
        if (sorted(known.inputs), sorted(known.outputs)) != (sorted(inputs), sorted(outputs)):
            raise ValueError(
                f"{sources[0]} infers {', '.join(known.outputs)} from {', '.join(known.inputs)}"
            )
    else:
        source = _read(sources, names, time)
        common_interval(source + target)
        washout = settings.get("washout") or _affordable_washout(target, len(inputs))
        estimator = TransferESN(mu, **settings | {"washout": washout}).fit(*parts(source))
    estimator.columns_ = replace(estimator.columns_, flat=len(outputs) == 1)
    return estimator.adapt(*parts(target))


def _predictions(
    estimator: TransferESN, path: Path, time: str | None
) -> Iterator[tuple[Chunk, Array]]:
    """Each chunk with its predictions: for every output the value, the low edge and the high."""
    known, ensemble = estimator.columns_, estimator.ensemble_
    interval, jumps, missing, predicted = known.interval, 0, 0, 0
    for _, chunks in groupby(read_chunks(path, known.inputs, time), lambda chunk: chunk.sequence):
        carry, previous = None, None
        for chunk in filter(lambda chunk: len(chunk.values), chunks):
            recording = _recording(path, [chunk], known.inputs)
            if previous is None:
                interval = common_interval([recording], interval)
            restarts = recording.restarts(interval, np.nan if previous is None else previous)
            jumps += int(restarts[previous is None :].sum())
            missing += int(np.isnan(chunk.values).any(axis=1).sum())
            previous = np.nan if recording.time is None else recording.time[-1]
            prediction, carry = ensemble.predict(chunk.values, restarts, carry)
            predicted += int(np.isfinite(prediction.mean[:, 0]).sum())
            yield chunk, np.stack(prediction, axis=-1).reshape(len(chunk.values), -1)
    report_breaks(str(path), jumps, missing)
    if not predicted:
        raise ValueError(
            f"too few rows: {path} has no unbroken segment longer than the model's warm-up of "
            f"{ensemble.source.washout} rows"
        )


def fit_files(
    source: Sequence[Path],
    target: Sequence[Path],
    input: Sequence[str],
    output: Sequence[str],
    model: Path,
    plots: Sequence[Path],
    sweep: Path | None = None,
    time: str | None = None,
    mu: float | None = None,
    **settings: int | None,
) -> str:
    """`echoshift fit`: write the model, its plots and its sweep, and return the report."""
    from echoshift.sensor.plot import one_page  # Spares `predict` the import of matplotlib.

    given = {name: value for name, value in settings.items() if value is not None}
    with threadpool_limits(1):  # Matrices this small only lose by threads.
        estimator = _fit(source, target, list(input), list(output), time, mu, given)
    figure = one_page(estimator.validation_, estimator.similarity_)
    for plot in plots:
        with replacing(plot) as partial:
            figure.savefig(partial)
    if sweep:
        netcdf.write(sweep_dataset(estimator.validation_), sweep)
    estimator.save(model)
    return summary(estimator.validation_, estimator.similarity_, estimator.ensemble_.source.washout)


def predict_file(model: Path, file: Path, out: Path, time: str | None = None) -> None:
    """`echoshift predict`."""
    estimator = TransferESN.load(model)
    with threadpool_limits(1):
        write_predictions(out, estimator.columns_.outputs, _predictions(estimator, file, time))
