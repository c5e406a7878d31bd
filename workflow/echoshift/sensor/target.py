"""Adapting some outputs of a soft sensor to a target."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from echoshift.esn.segments import LONGEST_MEMORY, Segment, scalings
from echoshift.families import FAMILIES, RESERVOIR
from echoshift.learning.adapt import Adaptation, Correction
from echoshift.learning.family import Candidate, Pull, least_error
from echoshift.models.network import View
from echoshift.sensor import summaries
from echoshift.sensor.band import Unseen
from echoshift.sensor.blending import Blender, Mixture, is_linear, task_of
from echoshift.sensor.ensemble import Ensemble
from echoshift.sensor.outcome import Outcome
from echoshift.sensor.searching import searched
from echoshift.sensor.source import (
    LONGEST_WASHOUT,
    SHORTEST_WASHOUT,
    Fitted,
    SourceModel,
    linear_rival,
    reservoirs_of,
)
from echoshift.sensor.views import views_of
from echoshift.tasks.free_runs import FreeRuns

FEWEST_LABELS = 20  # Five in each fold, since they must choose among many candidates.


def affordable_washout(segments: Sequence[Segment]) -> int:
    """Return the most warm-up that still leaves two thirds of the labelled rows to score."""
    ages = np.concatenate([each.any_labelled() for each in segments])
    if not len(ages):
        raise ValueError("too few rows: no row of the target has both its inputs and an output")
    return max(int(np.quantile(ages, 1 / 3)), SHORTEST_WASHOUT)


class Target:
    """Every candidate for one target. Each method's model is a mixture of some of them."""

    def __init__(self, source: SourceModel, segments: Sequence[Segment]) -> None:
        segments, home = [each.only(source.outputs) for each in segments], source.task
        self._source, self._longest = source, source.longest_washout
        view, washout = View.plain(*scalings(segments)), self._washout(segments)
        own = FreeRuns.of(
            segments, view, washout, home.size, home.members, home.seed, FEWEST_LABELS
        )
        self._scratch = searched(own, LONGEST_MEMORY, washout)
        self._views = views_of(own.seen_as(home.view), next(iter(source.learnt.models.values())))
        # Past the longest span that the source has shown, its errors count as independent.
        scale, shares = np.log2(len(own.scored)), source.persistence
        share = np.interp(scale, range(len(shares)), shares) / 2 ** max(scale + 1 - len(shares), 0)
        self._persistence, self._adaptations = float(share), cache(self._adaptation)
        self._corrections: dict[bool, list[Correction]] = {}
        adaptation = self._adaptations(len(source.learnt.models) == 1)
        at_home, reused = (
            np.nanmean(errors, axis=0) * own.units**2
            for errors in (adaptation.source_errors, adaptation.reused[0].errors)
        )
        self._blender = Blender(self._completed, Unseen(share * at_home, np.sqrt(reused)))

    def _washout(self, segments: Sequence[Segment]) -> int:
        """Return the rows that the source's models need, or more if they cost no label."""
        home, free = (
            self._source.task,
            min(int(each.any_labelled().min(initial=LONGEST_WASHOUT)) for each in segments),
        )
        washout = min(max(home.washout, free), self._longest, affordable_washout(segments))
        return max(washout, int(home.view.dead_times.max()) + 1)

    def _adaptation(self, shown: bool) -> Adaptation:
        """Only the costly families, which have a state to set, gain from measured outputs."""
        apart = len(self._source.learnt.models) > 1 or not shown
        families = [each for each in FAMILIES if not apart or each.costly == shown]
        views = [each if shown else each.unaided for each in self._views.values()]
        return Adaptation(self._source.learnt, families, views, self._persistence)

    def _completed(self, found: Candidate) -> Candidate:
        return self._adaptations(task_of(found).shown).completed(found)

    def _transferred(self, shown: bool) -> Mixture:
        adaptation = self._adaptations(shown)
        self._corrections[shown] = adaptation.corrections()
        scratch = [
            each if shown else self._blender.unaided(each) for each in self._scratch.values()
        ]
        return self._blender.mixture(adaptation.judged(self._corrections[shown], scratch))

    def _reused(self, shown: bool) -> Mixture:
        reused = self._adaptations(shown).reused
        return self._blender.mixture([reused[-1 if shown else 0]])

    def _at_rate(self, mu: float) -> Mixture:
        """Apply Eq. 3: the reservoirs' readouts change by the ridge regression of what is left."""
        task, reused = self._views["source"], self._adaptations(False).reused[0]
        outputs = task.view.outputs._replace(mean=np.zeros(len(task.units)))
        left = replace(task, recorded=task.residuals(reused.whole))
        left = left.seen_as(task.view._replace(outputs=outputs))
        draws = [
            RESERVOIR.correct(replace(each, readout=0 * each.readout), left, Pull(np.array([mu])))[
                0
            ]
            for each in reservoirs_of(self._source)
        ]
        change = replace(Candidate.of_draws(draws), origin="transfer")
        return self._blender.summed([reused, change])

    def outcome(self, mu: float | None = None) -> Outcome:
        """Return the adapted model, or that of a fixed rate: 0 is scratch and ∞ is reuse."""
        mix: Callable[[bool], Mixture]
        if mu is None:
            mix = self._transferred
        elif mu == 0:
            mix = partial(self._blender.mixture, self._scratch.values())
        elif mu == np.inf:
            mix = self._reused
        else:
            mix = dict.fromkeys((True, False), self._at_rate(mu)).__getitem__
        return Outcome.of(self._blender, mix, self._longest)

    def ensemble(self, outcome: Outcome) -> Ensemble:
        return outcome.ensemble(self._source.outputs, self._source.task.view.outputs)

    def fitted(self, mu: float | None = None) -> Fitted:
        outcome, blender = self.outcome(mu), self._blender
        rivals = {
            "transfer": outcome.plain,
            "scratch": blender.mixture(self._scratch.values(), shown=False),
            "reuse": blender.without_outputs(self._reused(len(self._source.learnt.models) == 1)),
            "linear": linear_rival(blender, self._scratch),
        }
        shown = len(outcome.mixtures) == 1
        # With a fixed rate, the report still shows what the others would give.
        corrections = self._corrections.get(shown) or self._adaptations(shown).corrections(
            pooled=False
        )
        plain = [c for each in corrections if not each.pull.pooling for c in each.candidates]
        if linear := list(filter(is_linear, plain)):
            rivals["corrected"] = blender.mixture([least_error(linear)], shown=False)
        sweeps = summaries.sweeps(corrections, self._views, outcome.plain)
        validations = summaries.validations(outcome, rivals, sweeps, self._source.task)
        ensemble = self.ensemble(outcome)
        if mu == np.inf and (unchanged := self._source.ensemble):
            blends = [each._replace(band=outcome.mixtures[0].band) for each in unchanged.blends]
            ensemble = unchanged._replace(blends=blends, corrections=ensemble.corrections)
        return Fitted(ensemble, validations)
