"""Transfer for a tuned forecaster: the source reused, the source corrected, or the target alone.

Folds of a short target show only how a model does near that target. So its held-out error e becomes

    risk = e [(1 + max(√D - 2 √E, 0)² / e) exp(25 / n)]^ν

E is the error of reuse on the target, and so about how far the two systems differ. D is the
candidate's error on the source's data: if √D > 2 √E, it is worse than reuse there. n counts the
target's independent stretches. The novelty ν, from 0 to 1, is how much the target has not shown:
the error of its analogues on its held-out folds, or on the source's data if that is larger.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from echoshift.esn.closed_loop import RUNS
from echoshift.esn.radial import RadialMap
from echoshift.esn.readout import Array
from echoshift.esn.segments import Segment
from echoshift.forecast import families
from echoshift.forecast.coordinates import Coordinates
from echoshift.forecast.families import Candidate
from echoshift.forecast.predictors import Feedback, Predictor
from echoshift.forecast.selection import MOST_CENTRES, eligible, ranked
from echoshift.forecast.trials import FOLDS, Trials, chance_gain, typical

RATES, KERNEL_RATES = np.logspace(-22, 0, 12), np.logspace(-12, 0, 7)


@dataclass(frozen=True, eq=False)
class Source:
    coordinates: Coordinates
    predictors: Mapping[str, Predictor]  # The best of each family, and the best of all first.
    excerpts: Sequence[Segment]
    washout: int


def _reused(source: Source, trials: Trials) -> Candidate:
    family, predictor = next(iter(source.predictors.items()))
    held_out = [predictor] * FOLDS
    errors = trials.errors_for(held_out)
    return Candidate(family, {"ridge": np.inf}, errors, held_out, lambda: predictor)


def _corrected(family: str, source: Feedback, trials: Trials, mu: float | None) -> list[Candidate]:
    """Inubushi & Goto's Eq. 3 at each rate. A kernel gets new centres, at the target's rows."""
    features, memory = source.features, source.memory
    if isinstance(features, RadialMap):
        rates = KERNEL_RATES if mu is None else np.array([mu])
        return families.kernel_ridge(trials, {"size": MOST_CENTRES}, rates, source)
    blocks = ((x, y - x @ source.readout) for x, y in trials.driven(features, memory, source.noise))
    span = np.eye(features.width)
    if len(trials.outputs) < features.width:  # The readout changes only within the rows' span.
        x, y = map(np.vstack, zip(*blocks, strict=True))
        span = np.linalg.qr(x.T)[0]
        blocks = (block for block in [(x @ span, y)])
    folds = trials.folds_of(blocks, memory)

    def solve(fold: int | None, rates: Array) -> Array:
        regression = folds.whole() if fold is None else folds.without(fold)
        unchanged = np.zeros((span.shape[1], source.readout.shape[1]))
        return source.readout + span @ regression.few_readouts(rates, unchanged)

    rates = RATES if mu is None else np.array([mu])
    return families.validated(trials, family, {}, features, memory, rates, solve)


def _risk(found: Candidate, home: Trials, reuse: Candidate, novelty: float, chance: float) -> float:
    elsewhere, error = typical(home.errors_for(found.held_out)), typical(found.errors)
    excess = np.fmax(np.sqrt(elsewhere) - 2 * np.sqrt(typical(reuse.errors)), 0) ** 2
    return float(found.error * np.exp(novelty * (np.nanmean(np.log1p(excess / error)) + chance)))


def transferred(
    source: Source,
    views: Sequence[Trials],
    own: Trials,
    scratch: Mapping[str, Candidate],
    mu: float | None,
) -> tuple[Candidate, Trials]:
    """The candidate of least risk, and the trials in whose coordinates it works.

    `views` hold the target in coordinates that may suit the source. `scratch` are of `own`.
    """
    reuse, view = min(((_reused(source, each), each) for each in views), key=lambda p: p[0].error)
    if mu in (0, np.inf):
        return (reuse, view) if mu else (ranked(scratch)[0], own)
    networks = [(k, each) for k, each in source.predictors.items() if isinstance(each, Feedback)]
    if mu is not None:
        return _corrected(*networks[0], view, mu)[0], view
    corrected = [each for network in networks for each in _corrected(*network, view, None)]

    def at_home(trials: Trials) -> Trials:
        segments = [trials.coordinates.convert(each, view.coordinates) for each in source.excerpts]
        return replace(trials, segments=segments, washout=source.washout, starts=RUNS)

    analogues = scratch["analogues"]
    mismatches = analogues.errors, at_home(own).errors_for(analogues.held_out)
    novelty = min(max(float(typical(errors, power=1)[0]) for errors in mismatches), 1)
    chance, best = chance_gain(len(own.outputs), own.timescale), (reuse.error, reuse, view)
    for trials, candidates in ((view, corrected), (own, list(scratch.values()))):
        home = at_home(trials)
        for each in sorted(candidates, key=lambda each: each.error):
            if each.error < best[0] and eligible(each, scratch["linear"]):
                risk = _risk(each, home, reuse, novelty, chance)
                best = min(best, (risk, each, trials), key=lambda entry: entry[0])
    return best[1:]
