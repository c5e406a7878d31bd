"""`TransferESN` on files: whole columns for fitting, and a stream for predicting."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import count, groupby
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from echoshift.esn.segments import Segment
from echoshift.files import netcdf
from echoshift.files.atomic import is_stream, replacing_all
from echoshift.files.models import is_model
from echoshift.messages import held_back, notes
from echoshift.recordings.cleaning import Missing, as_codes, split_codes
from echoshift.recordings.columns import Column
from echoshift.recordings.reading import STANDARD_STREAM, read_file, read_whole
from echoshift.recordings.recording import Recording
from echoshift.recordings.resampling import describe_clock
from echoshift.recordings.sampling import Sampling
from echoshift.recordings.training import as_segments
from echoshift.recordings.writing import band_columns, write_rows
from echoshift.sensor.estimator import TransferESN
from echoshift.sensor.report import summary, sweep_dataset
from echoshift.sensor.source import SHORTEST_WASHOUT

Recordings = list[Recording]


def _affordable_washout(target: Sequence[Segment]) -> int:
    """The most warm-up that still leaves two thirds of the target's labelled rows to learn from."""
    ages = np.concatenate([np.flatnonzero(~np.isnan(each.outputs).all(axis=1)) for each in target])
    if not len(ages):
        raise ValueError("too few rows: no row of the target has both its inputs and an output")
    return max(int(np.quantile(ages, 1 / 3)), SHORTEST_WASHOUT)


def _fit(
    sources: Sequence[Path],
    targets: Sequence[Path],
    inputs: Sequence[str],
    outputs: Sequence[str],
    time: str | None,
    mu: float | None,
    missing: Missing,
    settings: dict[str, int],
) -> TransferESN:
    """`sources` may be one saved model, whose source fit is then used again."""

    def read(paths: Sequence[Path], columns: Sequence[Column]) -> tuple[Recordings, Recordings]:
        found = read_whole(paths, columns, time, split_codes(missing)[1])
        X, y = ([r.take(part) for r in found] for part in np.s_[: len(inputs), len(inputs) :])
        return X, y

    if any(map(is_model, sources)):
        if len(sources) > 1 or settings:
            raise ValueError(
                "a model as --source takes no other source, and keeps its own settings"
            )
        estimator = TransferESN.load(sources[0]).set_params(mu=mu, missing=missing)
        known = estimator.inputs_.names, estimator.outputs_.names
        if [sorted(inputs), sorted(outputs)] != list(map(sorted, known)):
            raise ValueError(
                f"{sources[0]} infers {', '.join(known[1])} from {', '.join(known[0])}"
            )
        target = read(targets, estimator.inputs_.columns + estimator.outputs_.columns)
    else:
        X, y = read(sources, [Column.of(name) for name in (*inputs, *outputs)])
        target = read(targets, [*(X[0].columns or ()), *(y[0].columns or ())])
        if "washout" not in settings:
            settings["washout"] = _affordable_washout(as_segments(*target, Sampling.of(X), missing))
        estimator = TransferESN(mu, missing=missing, **settings).fit(X, y)
    estimator.flat_ = len(outputs) == 1
    return estimator.adapt(*target)


def _signature(model: Path) -> str:
    return f"echoshift fit {hashlib.sha256(model.name.encode()).hexdigest()[:16]}"


def default_plot(model: Path) -> Path:
    """MODEL.pdf; or MODEL-fit.pdf, MODEL-fit2.pdf and so on, if that is some other file."""
    stem, signature = model.name.removesuffix(".nc"), _signature(model).encode()
    endings = (("", "-fit")[number] if number < 2 else f"-fit{number}" for number in count())
    plots = (model.with_name(f"{stem}{ending}.pdf") for ending in endings)
    return next(p for p in plots if not p.exists() or (p.is_file() and signature in p.read_bytes()))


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
    missing: Missing = (),
    **settings: int | None,
) -> str:
    """`echoshift fit`: write the model, its plots and its sweep, or none. Gives the report."""
    from echoshift.sensor.plot import one_page  # Spares `predict` the import of matplotlib.

    missing = as_codes(missing) or None
    given = {name: value for name, value in settings.items() if value is not None}
    with held_back(), replacing_all([model, *plots, *filter(None, [sweep])]) as partial:
        with threadpool_limits(1):  # Matrices this small only lose by threads.
            estimator = _fit(source, target, input, output, time, mu, missing, given)
        figure = one_page(estimator.validation_, estimator.similarity_)
        for plot in plots:
            figure.savefig(partial[plot], metadata={"Creator": _signature(model)})
        if sweep:
            netcdf.write(sweep_dataset(estimator.validation_), partial[sweep])
        estimator.save(partial[model])
    return summary(estimator.validation_, estimator.similarity_, estimator.ensemble_.source.washout)


def _predictions(
    estimator: TransferESN, path: Path, time: str | None, live: bool
) -> Iterator[tuple[Recording, list[Any]]]:
    blocks = read_file(path, estimator.inputs_.columns, time, split_codes(estimator.missing)[1])
    answered = seen = False
    for _, sequence in groupby(blocks, lambda block: block.sequence):
        for answer in estimator.answers(sequence):
            if live and not seen:
                notes.info("%s.", describe_clock(answer.rows))
            answered, seen = answered or bool(np.isfinite(answer.value).any()), True
            edges = np.stack([answer.value, answer.low, answer.high], axis=-1)
            yield answer.rows, [*edges.reshape(len(edges), -1).T, answer.extrapolated]
    if not answered:
        raise ValueError(
            f"too few rows: {path} has no unbroken segment longer than the model's warm-up of "
            f"{estimator.ensemble_.source.washout} steps of {estimator.sampling_.interval:.6g}"
        )


def predict_file(
    model: Path, file: Path, out: Path, time: str | None = None, missing: Sequence[str] = ()
) -> None:
    """`echoshift predict`. Codes that were declared for the fit still count."""
    estimator = TransferESN.load(model)
    estimator.missing = [*as_codes(estimator.missing), *missing]
    flag = "whether the inputs are unlike any that the model was fitted on"
    columns = band_columns(estimator.outputs_.names, extrapolated=flag)
    live = file == STANDARD_STREAM or is_stream(file)
    with nullcontext() if live else held_back(), threadpool_limits(1):
        write_rows(out, columns, _predictions(estimator, file, time, live))
