"""From series to a tuned forecaster: for a source, and then for any target."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.segments import Segment, runs
from echoshift.forecast.coordinates import Coordinates, Series, trends
from echoshift.forecast.families import Candidate
from echoshift.forecast.pod import OneStepModel
from echoshift.forecast.predictors import Guarded
from echoshift.forecast.selection import SEARCH_ROWS, ranked, revalidated, searched
from echoshift.forecast.skill import Skill
from echoshift.forecast.transfer import Source, transferred
from echoshift.forecast.trials import Trials
from echoshift.forecast.tuned import Tuned
from echoshift.machine import working

MOST_ROWS = 100_000  # Of a longer series, so many are used, in pieces from all over it.
MOST_COLUMNS = 256  # A wider field needs a basis.
RIVALS = "linear", "analogues"


def _trials(
    data: Sequence[Series], coordinates: Coordinates, washout: int | None, seed: int
) -> Trials:
    encoded = map(coordinates.encode, data)
    segments = [each.rows(run) for each in encoded for run in runs(np.hstack(each[:2]))]
    return Trials.of(segments, coordinates, washout, seed).excerpts(MOST_ROWS)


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
    rivals: Mapping[str, Candidate],
    trials: Trials,
    data: Sequence[Series],
    origin: str,
    source: Source,
) -> Tuned:
    coordinates, seen = trials.coordinates, list(trials.segments)
    # Analogues cannot follow known inputs, so then the linear model takes over from a runaway.
    fallback = rivals["linear" if trials.inputs.size else "analogues"]
    held_out = {"model": list(map(Guarded.of, best.held_out, fallback.held_out, strict=False))}
    guarded = Guarded.of(best.whole, fallback.whole)
    values = np.vstack([each.outputs - coordinates.baseline(each, each.times) for each in data])
    values = values[~np.isnan(values).any(axis=1)]
    if origin in ("reuse", "transfer"):  # A short target has not shown all that is plausible.
        seen += source.excerpts
        values = np.vstack([values, *(coordinates.decode(s.outputs) for s in source.excerpts)])
    parts = map(np.vstack, zip(*seen, strict=True))
    return Tuned(
        coordinates,
        guarded,
        washout=min(guarded.memory, trials.washout),
        extremes=Segment(*(np.array([part.min(axis=0), part.max(axis=0)]) for part in parts)),
        floor=np.where((values.min(axis=0) >= 0) & (coordinates.slopes == 0), 0, -np.inf),
        skill=Skill.of(trials, held_out | {name: rivals[name].held_out for name in RIVALS}, values),
        family=best.family,
        settings=best.settings,
        origin=origin,
        source=source,
    )


def fit(
    data: Sequence[Series],
    basis: Array | None,
    model: OneStepModel | None,
    washout: int | None,
    seed: int,
) -> Tuned:
    trials = _trials(data, _own_coordinates(data, basis, model), washout, seed)
    with working("fitting") as report:
        found = searched(trials, report)
        predictors = {each.family: each.whole for each in ranked(found)}
        kept = trials.excerpts(SEARCH_ROWS).segments
        source = Source(trials.coordinates, predictors, kept, trials.washout)
        return _finished(ranked(found)[0], found, trials, data, "fit", source)


def _views(data: Sequence[Series], own: Trials, home: Coordinates) -> list[Trials]:
    """The target in the source's units; and in its own, unless a one-step model fixes them."""
    trend = np.where(home.slopes != 0, trends(data, least_evidence=0), 0)
    rescaled = Coordinates.of(data, trend, home.basis, home.model)
    views = [replace(rescaled, outputs=home.outputs, inputs=home.inputs)]
    return [
        replace(
            own,
            segments=_trials(data, view, own.washout, own.seed).segments,
            coordinates=view,
            units=view.outputs.scale / own.coordinates.outputs.scale,
        )
        for view in views + [rescaled] * (home.model is None)
    ]


def adapt(
    source: Source, data: Sequence[Series], mu: float | None, washout: int | None, seed: int
) -> Tuned:
    home = source.coordinates
    own = _trials(data, _own_coordinates(data, home.basis, home.model), washout, seed)
    with working("adapting") as report:
        scratch = searched(own, report)
        best, trials = transferred(source, _views(data, own, home), own, scratch, mu)
        if trials is own:
            return _finished(best, scratch, own, data, "scratch", source)
        rivals = {name: revalidated(scratch[name], trials) for name in RIVALS}
        origin = "reuse" if best.settings["ridge"] == np.inf else "transfer"
        return _finished(best, rivals, trials, data, origin, source)
