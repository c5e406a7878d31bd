"""Each rule of the weighing, on a case that fails without it."""

import numpy as np
import pytest
from scipy.signal import lfilter

from echoshift.esn.segments import Segment
from echoshift.papers.extensions.window_scores import score
from echoshift.sensor.adaptation import METHODS, Adaptation
from echoshift.sensor.report import verdict
from echoshift.sensor.source import fit_source
from echoshift.sensor.weighing import Evidence, Rules

ROWS = np.arange(6000)


def segment(x, y):
    return Segment.on_grid(x[:, None], y[:, None])


def red(seed, memory=0.9):
    return lfilter(
        [np.sqrt(1 - memory**2)], [1, -memory], np.random.default_rng(seed).normal(size=6000)
    )


def errors(source, target, test, **without):
    """With every rule, and without the one named."""
    adaptation = Adaptation(fit_source([source], size=40, members=4).source, [target])
    found = (adaptation.model(rules=rules).ensemble for rules in (Rules(), Rules(**without)))
    return [score(each, [test])[0] for each in found], adaptation


@pytest.mark.parametrize(
    "change", [lambda x: 0.5 * np.exp(-2 * (x - 3) ** 2), lambda x: 0.5 - 0.6 * (x - 2.5).clip(0)]
)
def test_corner_the_sources_curve_is_kept_far_from_the_labels(change):
    def year(seed, change):
        x = 3 * np.sin(ROWS * 2 * np.pi / 3000) + 0.1 * red(seed)
        return segment(x, x + 0.3 * x**2 + change(x) + 0.002 * red(seed + 1, 0))

    source, target = year(0, np.zeros_like), year(2, change)
    (ours, without), adaptation = errors(source, target.rows(slice(550, 950)), target, corner=0)
    assert ours < 0.1 * without
    models = {method: adaptation.model(method) for method in METHODS}
    assert "only a corner" in verdict(adaptation.validation(models))
    assert score(models["transfer"].ensemble, [target])[1] > 0.8


def test_drift_an_offset_that_the_source_shows_too_is_not_learnt():
    x = red(0)
    both = segment(x, x + np.sin(ROWS * 2 * np.pi / 3000) + 0.3 * red(1, 0))
    (ours, without), _ = errors(both, both.rows(slice(550, 950)), both, drift=0)
    assert ours < 0.6 * without


def weights(errors, answers, variances, own_drift=0.0, **rules):
    """The first candidate is the source."""
    errors, count = np.repeat(np.array(errors, float)[:, None], 5, axis=1), len(errors)
    parts = np.array(answers, float), np.array(variances, float), np.arange(count)
    evidence = Evidence(
        errors, 0 * errors, *parts, 0, 0, np.zeros(len(answers[0]), bool), own_drift
    )
    return evidence.weigh(np.ones(count, bool), Rules(**rules), np.ones(5, bool))[0]


def test_trust_a_small_gain_does_not_buy_a_large_change_elsewhere():
    case = [1, 0.8], [[0, 0], [0, 3]], [0, 0]
    assert weights(*case).tolist() == [1, 0]
    assert weights(*case, trust=0)[1] > 0.8
    assert weights([1, 0.01], *case[1:]).tolist() == [0, 1]


def test_trust_a_source_that_fits_as_well_as_on_its_own_data_is_kept():
    case = [1, 0.05], [[0, 0], [0, 1]], [0, 0]
    assert weights(*case).tolist() == [0, 1]
    assert weights(*case, own_drift=1.0)[0] > 0.9


def test_instability_a_candidate_that_is_wild_on_the_probes_loses():
    case = [9, 1, 0.8], [[0]] * 3, [0, 0, 100]
    assert weights(*case).tolist() == [0, 1, 0]
    assert weights(*case, instability=0)[2] > 0.8


def test_sharpness_near_equals_are_averaged():
    case = [9, 1, 1.1], [[0]] * 3, [0, 0, 0]
    assert weights(*case) == pytest.approx(np.array([0, 1, 1.1**-8]) / (1 + 1.1**-8))
    assert weights(*case, sharpness=np.inf).tolist() == [0, 1, 0]
