"""Fitting some outputs of a soft sensor to a source."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from echoshift.esn.features import FeatureMap
from echoshift.esn.random_reservoirs import ReservoirSettings, sparse_reservoir
from echoshift.esn.readout import Array
from echoshift.esn.segments import LONGEST_MEMORY, Segment, scalings
from echoshift.families import FAMILIES
from echoshift.learning.adapt import Source
from echoshift.learning.family import Candidate
from echoshift.models.feedback import Feedback
from echoshift.models.network import View
from echoshift.sensor import summaries
from echoshift.sensor.blending import Blender, Mixture, task_of
from echoshift.sensor.ensemble import Ensemble
from echoshift.sensor.outcome import Outcome
from echoshift.sensor.searching import searched
from echoshift.sensor.validation import Validation
from echoshift.tasks.free_runs import FreeRuns

MEMBERS, SIZE = 8, 100  # The paper's size. Averaging removes most of the scatter between draws.
SHORTEST_WASHOUT, LONGEST_WASHOUT = 10, 5000  # A resonance with poles at 0.999 dies away in 5,000.
KEPT_ROWS = 2400  # Of the source. They span its range, in a small model file.


class SourceModel(NamedTuple):
    """What some outputs have learnt from the source."""

    outputs: list[int]
    learnt: Source
    persistence: Array  # The share of the error that is left in its mean over 2**index rows.
    longest_washout: int
    ensemble: Ensemble | None = None  # Files of formats 1 and 2 did not keep it.

    @property
    def task(self) -> FreeRuns:
        assert isinstance(self.learnt.task, FreeRuns)
        return self.learnt.task


class Fitted(NamedTuple):
    ensemble: Ensemble
    validations: list[Validation]


def _persistence(mixture: Mixture) -> Array:
    """Return, for each power of two, one over the number of independent errors in so many rows."""
    task = mixture.task
    residuals = np.nan_to_num(
        (mixture.held_out[0] - task.labels) / np.sqrt(mixture.errors + 1e-300)
    )
    shares = []
    for size in 2 ** np.arange(max(len(residuals) // 4, 1).bit_length()):
        groups = residuals[: len(residuals) // size * size].reshape(-1, size, residuals.shape[1])
        shares.append(np.mean(groups.mean(axis=1) ** 2))
    return np.array(shares)


def linear_rival(blender: Blender, found: Mapping[str, Candidate]) -> Mixture:
    return blender.mixture([c for name, c in found.items() if name.startswith("linear")], False)


def fit_source(
    segments: Sequence[Segment],
    outputs: Sequence[int] = (0,),
    size: int = SIZE,
    members: int = MEMBERS,
    seed: int = 0,
    longest_washout: int | None = None,
    report: Callable[[float], None] = lambda done: None,
) -> tuple[SourceModel, Fitted]:
    """Search every family on the source, and combine the best of each."""
    segments = [each.only(outputs) for each in segments]
    lengths = np.array([len(each.inputs) for each in segments])
    usual = int(lengths @ lengths / lengths.sum())  # The segment that a typical row lies in.
    longest = longest_washout or LONGEST_WASHOUT
    washout = min(max(usual // 8, min(SHORTEST_WASHOUT, usual // 4), 1), longest)
    task = FreeRuns.of(segments, View.plain(*scalings(segments)), washout, size, members, seed)
    found = searched(task, min(LONGEST_MEMORY, usual // 4), longest, report)
    task, blender = task_of(found["linear"]), Blender()
    outcome = Outcome.of(blender, partial(blender.mixture, found.values()), task.washout)
    rivals = {"model": outcome.plain, "linear": linear_rival(blender, found)}
    # A costly family is adapted later only if it has as many members as the answer can leave out.
    used = [pair for mixture in outcome.mixtures for pair in mixture.used]
    kept = {each.family for each, shares in used if shares.max() * members >= task.trimmed}
    kept |= {each.name for each in FAMILIES if not each.costly}
    families = {name: each.whole for name, each in found.items() if name in kept}
    names = "model", "model for measured outputs"
    models = dict(zip(names, (each.committee for each in outcome.mixtures), strict=False))
    ensemble = outcome.ensemble(outputs, task.view.outputs)
    needed = max(outcome.washout, *(each.models[0].memory for each in families.values()))
    home = replace(task, washout=min(max(needed, SHORTEST_WASHOUT), task.washout), period=0)
    home = replace(home, shown=outcome.depends_on_start)
    learnt = Source(home.excerpts(KEPT_ROWS), families, models)
    source = SourceModel(list(outputs), learnt, _persistence(outcome.plain), task.washout, ensemble)
    report(1)
    return source, Fitted(ensemble, summaries.validations(outcome, rivals))


def reservoirs_of(source: SourceModel) -> list[Feedback]:
    """Return the source's reservoirs, or plain ones if a linear filter made them needless."""
    if "reservoir" in source.learnt.families:
        models = source.learnt.families["reservoir"].models
        return [each for each in models if isinstance(each, Feedback)]
    task, settings = source.task, ReservoirSettings(source.task.size, bias_scale=0.5)
    nodes = (
        sparse_reservoir(settings, task.inputs.shape[1], (task.seed, k))
        for k in range(task.members)
    )
    zeros = np.zeros((task.size + task.inputs.shape[1] + 1, len(source.outputs)))
    return [
        Feedback(FeatureMap(each), zeros, task.washout, np.ones(len(source.outputs)))
        for each in nodes
    ]
