"""From recordings to a tuned forecaster: for a source, and then for any target."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.segments import Segment, runs
from echoshift.families import FAMILIES, analogues, linear
from echoshift.forecast.guard import Guarded
from echoshift.forecast.histories import Reader, to_learn, widest
from echoshift.forecast.skill import Skill
from echoshift.forecast.tuned import Tuned
from echoshift.learning.adapt import Adaptation, Source
from echoshift.learning.combine import ranked
from echoshift.learning.family import Candidate, Pull, least_error
from echoshift.learning.search import refitted, search
from echoshift.machine import working
from echoshift.models.committee import Model
from echoshift.models.coordinates import Coordinates, Series, trends
from echoshift.models.pod import OneStepModel
from echoshift.recordings.cleaning import Missing, ordinary_limits
from echoshift.recordings.recording import Recording
from echoshift.recordings.sampling import Sampling
from echoshift.tasks.forecasts import SEARCH_ROWS, Forecasts

MOST_ROWS = 100_000  # Of a longer series, so many are used, in pieces from all over it.
MOST_COLUMNS = 256  # A wider field needs a basis.
RIVALS = {"linear": linear.fit, "analogues": analogues.fit}


def _task(
    data: Sequence[Series], coordinates: Coordinates, washout: int | None, seed: int
) -> Forecasts:
    encoded = map(coordinates.encode, data)
    segments = [each.rows(run) for each in encoded for run in runs(np.hstack(each[:2]))]
    return Forecasts.of(segments, coordinates, washout, seed).excerpts(MOST_ROWS)


def _own_coordinates(
    data: Sequence[Series], basis: Array | None, model: OneStepModel | None
) -> Coordinates:
    width = data[0].outputs.shape[1]
    if (width if basis is None else basis.shape[1]) + data[0].inputs.shape[1] > MOST_COLUMNS:
        raise ValueError(
            f"over {MOST_COLUMNS} columns need a `basis` with fewer, such as POD modes"
        )
    # A one-step model and a basis are meant for the states as they are.
    trend = trends(data) if model is None and basis is None else np.zeros((2, width))
    return Coordinates.of(data, trend, basis, model)


def _models(found: Candidate) -> list[Model]:
    return [each.models[0] for each in found.held_out]


def _finished(
    best: Candidate,
    rivals: Mapping[str, Candidate],
    data: Sequence[Series],
    origin: str,
    source: Source,
    reader: Reader,
) -> Tuned:
    task = best.task
    assert isinstance(task, Forecasts)
    coordinates, seen = task.coordinates, list(task.segments)
    # Analogues cannot follow known inputs, so then the linear model takes over from a runaway.
    fallback = rivals["linear" if task.inputs.size else "analogues"]
    held_out = {"model": list(map(Guarded.of, _models(best), _models(fallback)))}
    guarded = Guarded.of(best.whole.models[0], fallback.whole.models[0])
    values = np.vstack([each.outputs - coordinates.baseline(each, each.times) for each in data])
    values = values[~np.isnan(values).any(axis=1)]
    if origin not in ("fit", "scratch"):  # A short target has not shown all that is plausible.
        seen += source.task.segments
        values = np.vstack([values, coordinates.decode(source.task.outputs)])
    parts = map(np.vstack, zip(*seen, strict=True))
    return Tuned(
        coordinates,
        guarded,
        washout=min(guarded.memory, task.washout),
        extremes=Segment(*(np.array([part.min(axis=0), part.max(axis=0)]) for part in parts)),
        floor=np.where((values.min(axis=0) >= 0) & (coordinates.slopes == 0), 0, -np.inf),
        skill=Skill.of(task, held_out | {name: _models(rivals[name]) for name in RIVALS}, values),
        family=best.family,
        settings=best.settings,
        origin=origin,
        source=source,
        reader=reader._replace(tail=data[-1].rows(slice(-2 * guarded.memory, None))),
    )


def fit(
    recordings: Sequence[Recording],
    outputs: int,
    model: OneStepModel | None,
    basis: Array | None,
    washout: int | None,
    seed: int,
    missing: Missing,
) -> Tuned:
    """The first `outputs` columns of the recordings are forecast, and any others are inputs."""
    sampling = Sampling.of(recordings)
    data = to_learn(recordings, outputs, sampling, missing)
    reader = Reader(sampling, ordinary_limits(recordings, missing), missing, data[-1])
    task = _task(data, _own_coordinates(data, basis, model), washout, seed)
    with working("fitting") as report:
        found = search(FAMILIES, task, report)
        best, *others = ranked(list(found.values()), found["linear"])
        costly = [each.name for each in FAMILIES if each.costly]
        kept = [best, *(each for each in others if each.family not in costly)]
        families = {each.family: each.whole for each in kept}
        source = Source(task.excerpts(SEARCH_ROWS), families, {best.family: best.whole})
        return _finished(best, found, data, "fit", source, reader)


def _views(data: Sequence[Series], own: Forecasts, home: Coordinates) -> list[Forecasts]:
    """The target in the source's units; and in its own, unless a one-step model fixes them."""
    trend = np.where(home.slopes != 0, trends(data, least_evidence=0), 0)
    rescaled = Coordinates.of(data, trend, home.basis, home.model)
    views = [replace(rescaled, outputs=home.outputs, inputs=home.inputs)]
    return [
        replace(
            own,
            segments=_task(data, view, own.washout, own.seed).segments,
            coordinates=view,
            units=view.outputs.scale / own.coordinates.outputs.scale,
        )
        for view in views + [rescaled] * (home.model is None)
    ]


def _transferred(
    source: Source, views: Sequence[Forecasts], scratch: Mapping[str, Candidate], mu: float | None
) -> Candidate:
    """Return the candidate of least risk, or that of a fixed rate."""
    if mu == 0:
        return ranked(list(scratch.values()), scratch["linear"])[0]
    own = scratch["linear"].task
    adaptation = Adaptation(source, FAMILIES, views, min(own.timescale / len(own.outputs), 1))
    reuse = least_error([*adaptation.reused, *adaptation.rescaled])
    if mu == np.inf:
        return reuse
    if mu is not None:
        found = (
            adaptation.at_rate(name, reuse.task, Pull(np.array([mu]))) for name in source.families
        )
        return next(filter(None, found))
    judged = adaptation.judged(adaptation.corrections(poolings=()), scratch.values())
    return ranked(judged, scratch["linear"])[0]


def adapt(
    tuned: Tuned, recordings: Sequence[Recording], mu: float | None, washout: int | None, seed: int
) -> Tuned:
    source, reader = tuned.source, tuned.reader
    assert isinstance(source.task, Forecasts)
    home = source.task.coordinates
    data = to_learn(recordings, len(home.slopes), reader.sampling, reader.missing)
    reader = reader._replace(
        limits=widest(ordinary_limits(recordings, reader.missing), reader.limits)
    )
    own = _task(data, _own_coordinates(data, home.basis, home.model), washout, seed)
    with working("adapting") as report:
        rivals = search(FAMILIES, own, report)
        best = _transferred(source, _views(data, own, home), rivals, mu)
        if best.task is not own:
            rivals = {
                name: refitted(rivals[name], best.task, each) for name, each in RIVALS.items()
            }
        return _finished(best, rivals, data, best.origin, source, reader)
