"""From recordings to a tuned forecaster: for a source, and then for any target."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.segments import MOST_ROWS, runs
from echoshift.families import FAMILIES, analogues, linear
from echoshift.forecast.choice import held_out_models, in_order, steadiest
from echoshift.forecast.histories import Reader, to_learn, widest
from echoshift.forecast.skill import Skill
from echoshift.forecast.trials import Trials
from echoshift.forecast.tuned import Tuned
from echoshift.forecast.warp import Warp
from echoshift.learning.adapt import Adaptation, Source
from echoshift.learning.family import Candidate, Pull, least_error
from echoshift.learning.search import refitted, search
from echoshift.machine import working
from echoshift.models.coordinates import Coordinates, Series, trends
from echoshift.models.pod import OneStepModel
from echoshift.recordings.cleaning import Missing, limits_of
from echoshift.recordings.recording import Recording
from echoshift.recordings.sampling import Sampling
from echoshift.recordings.training import screened
from echoshift.tasks.forecasts import Forecasts
from echoshift.tasks.task import SEARCH_ROWS

MOST_COLUMNS = 256  # A wider field needs a basis.
RIVALS = {"linear": linear.fit, "analogues": analogues.fit}


def _task(
    data: Sequence[Series], coordinates: Coordinates, washout: int | None, seed: int
) -> Forecasts:
    encoded = map(coordinates.encode, data)
    segments = [each.rows(run) for each in encoded for run in runs(np.hstack(each[:2]))]
    return Forecasts.of(segments, coordinates, washout, seed).excerpts(MOST_ROWS)


def _weighted(task: Forecasts, modes: bool) -> Forecasts:
    """The errors of a field's modes count by their energy, and those of other columns alike."""
    scales = task.coordinates.outputs.scale
    return replace(task, units=scales / np.sqrt(np.mean(scales**2))) if modes else task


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


def _finished(
    best: Candidate,
    trials: Trials,
    rivals: Mapping[str, Candidate],
    data: Sequence[Series],
    origin: str,
    source: Source,
    reader: Reader,
    warp: Warp,
) -> Tuned:
    """`data` are warped."""
    task, model, shocks = trials.task, best.whole.models[0], trials.shocks()
    coordinates = task.coordinates
    values = np.vstack([each.outputs - coordinates.baseline(each, each.times) for each in data])
    values = values[~np.isnan(values).any(axis=1)]
    if origin not in ("fit", "scratch"):
        values = np.vstack([values, coordinates.decode(source.task.outputs)])
    beside = {name: Trials.of(task, held_out_models(rivals[name]), trials.guard) for name in RIVALS}
    positive = (values.min(axis=0) >= 0) & (coordinates.slopes == 0)
    tail = data[-1].rows(slice(-2 * model.memory, None))
    return Tuned(
        coordinates,
        warp,
        model,
        trials.guard,
        washout=min(model.memory, task.washout),
        floor=np.where(positive | (warp.knees is not None), 0, -np.inf),
        skill=Skill.of(trials, beside, shocks, values),
        shocks=shocks,
        seen=task.excerpts(SEARCH_ROWS),
        family=best.family,
        settings=best.settings,
        origin=origin,
        source=source,
        reader=reader._replace(tail=tail),
    )


def fit(
    recordings: Sequence[Recording],
    outputs: int,
    model: OneStepModel | None,
    basis: Array | None,
    washout: int | None,
    seed: int,
    missing: Missing,
    modes: bool = False,
) -> Tuned:
    """The first `outputs` columns of the recordings are forecast, and any others are inputs."""
    sampling = Sampling.of(recordings)
    recordings = screened(recordings, outputs, missing)
    data = to_learn(recordings, outputs, sampling)
    reader = Reader(sampling, limits_of(recordings), missing, data[-1])
    # Inputs, a one-step model, a basis and modes all act on the values as they are.
    plain = data[0].inputs.size or model or basis is not None or modes
    warp = Warp() if plain else Warp.of(data)
    data = [warp.on(each)[0] for each in data]
    task = _weighted(_task(data, _own_coordinates(data, basis, model), washout, seed), modes)
    with working("fitting") as report:
        found = search(FAMILIES, task, report)
        best, trials = steadiest(order := in_order(found.values()), None)
        costly = [each.name for each in FAMILIES if each.costly]
        kept = [best, *(each for each in order if each.family not in costly)]
        families = {each.family: each.whole for each in kept}
        source = Source(task.excerpts(SEARCH_ROWS), families, {best.family: best.whole})
        return _finished(best, trials, found, data, "fit", source, reader, warp)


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
            units=own.units * view.outputs.scale / own.coordinates.outputs.scale,
        )
        for view in views + [rescaled] * (home.model is None)
    ]


def _transferred(
    source: Source, views: Sequence[Forecasts], scratch: Mapping[str, Candidate], mu: float | None
) -> list[Candidate]:
    """Return the candidates in the order of their risk, or the one of a fixed rate."""
    if mu == 0:
        return in_order(scratch.values())
    own = scratch["linear"].task
    adaptation = Adaptation(source, FAMILIES, views, min(own.timescale / len(own.outputs), 1))
    reuse = least_error([*adaptation.reused, *adaptation.rescaled])
    if mu == np.inf:
        return [reuse]
    if mu is not None:
        found = (
            adaptation.at_rate(name, reuse.task, Pull(np.array([mu]))) for name in source.families
        )
        return [next(filter(None, found))]
    judged = adaptation.judged(adaptation.corrections(pooled=False), scratch.values())
    return in_order(judged)


def adapt(
    tuned: Tuned,
    recordings: Sequence[Recording],
    mu: float | None,
    washout: int | None,
    seed: int,
    modes: bool = False,
) -> Tuned:
    source, reader = tuned.source, tuned.reader
    assert isinstance(source.task, Forecasts)
    home = source.task.coordinates
    recordings = screened(recordings, len(home.slopes), reader.missing)
    data = to_learn(recordings, len(home.slopes), reader.sampling)
    warp = tuned.warp._replace(shifts=())  # What was ordinary for the source may not be so here.
    data = [warp.on(each)[0] for each in data]
    reader = reader._replace(limits=widest(limits_of(recordings), reader.limits))
    own = _task(data, _own_coordinates(data, home.basis, home.model), washout, seed)
    own = _weighted(own, modes)
    with working("adapting") as report:
        rivals = search(FAMILIES, own, report)
        order = _transferred(source, _views(data, own, home), rivals, mu)
        best, trials = steadiest(order, source.task)
        if best.task is not own:
            rivals = {
                name: refitted(rivals[name], best.task, each) for name, each in RIVALS.items()
            }
        return _finished(best, trials, rivals, data, best.origin, source, reader, warp)
