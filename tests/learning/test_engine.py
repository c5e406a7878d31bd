import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter, welch

from echoshift import Forecaster
from echoshift.esn.segments import Segment, period_of, scalings, spectrum
from echoshift.families import LINEAR
from echoshift.learning.calibrate import calibrate
from echoshift.learning.combine import combine, stacked
from echoshift.learning.family import Pull
from echoshift.models.network import View
from echoshift.tasks.free_runs import FreeRuns

FOLDS = np.arange(40_000) // 10_000


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def task_of(u, y, view=None):
    segments = [Segment.on_grid(u[:, None], y[:, None])]
    return FreeRuns.of(segments, view or View.plain(*scalings(segments)), 20, 10, 1, 0)


@given(st.integers(3, 64), st.integers(64, 300))
def test_the_spectrum_is_welchs(length, rows):
    values = noise(2, rows, 3, seed=rows)
    expected = welch(values, nperseg=length, axis=1, return_onesided=False)[1]
    assert spectrum(values, length) == pytest.approx(expected[:, : length // 2 + 1])


def test_a_race_gives_up_only_the_candidates_that_fall_far_behind():
    errors = np.array([[1.0, 1, 1, 1], [5, 0.1, 0.1, 0.1], [50, 1, 1, 1], [5, 900, 1, 1]])
    task = task_of(*noise(2, 100))
    found = task.raced(4, lambda fold, hopeful: errors[hopeful, fold, None, None])[..., 0]
    errors[2, 1:] = errors[3, 2:] = np.inf
    assert found.tolist() == errors.tolist()
    pair = task.raced(2, lambda fold, hopeful: 1000.0 ** hopeful[:, None, None])
    assert np.isfinite(pair).all()


def test_independent_errors_are_weighed_by_their_inverse_risk():
    residuals = noise(3, 40_000) * [[1], [2], [np.inf]]
    assert stacked(residuals, FOLDS, np.ones(3)) == pytest.approx([0.8, 0.2, 0], abs=0.01)
    cautious = np.array([4, 1, 1])
    assert stacked(residuals, FOLDS, cautious) == pytest.approx([0.5, 0.5, 0], abs=0.01)


@given(st.integers(1, 20), st.integers(0, 1000))
def test_each_member_comes_from_one_candidate_and_in_proportion(members, seed):
    random = np.random.default_rng(seed)
    stacking, risks = random.dirichlet(np.ones(5)), random.lognormal(size=5)
    seats = combine(stacking, risks, members)
    assert (seats.sum(axis=0) == 1).all()
    shares = (stacking + 3 * risks**-2 / np.sum(risks**-2)) / 4
    assert (abs(seats.sum(axis=1) - members * shares) < 1).all()


@given(st.integers(10, 60))
def test_a_conformal_bound_covers_nine_in_ten_however_few_its_scores(count):
    scores = abs(noise(count + 1, 4000, seed=count))
    covered = np.mean(scores[0] <= calibrate(scores[1:], np.zeros(count, int), 1))
    assert 0.88 < covered < 0.92 + 1 / count


def test_pooling_is_a_fit_to_both_sets_of_rows():
    u, v = noise(2000), 3 * noise(300, seed=1)
    source = task_of(u, 2 * u + 1)
    target = task_of(v, v, source.view)
    prior = LINEAR.search(source, {}).whole.models[0]
    pull = Pull(np.array([1e-14]), 1999 / 299, target.in_place_of(source))
    (found,) = LINEAR.correct(prior, target, pull)
    x, y = (
        np.vstack([getattr(t, part)[1:] for t in (source, target)])
        for part in ("inputs", "outputs")
    )
    assert prior.features.width == 2
    expected = np.linalg.lstsq(np.c_[x, np.ones(len(x))], y)[0]
    assert found.whole.models[0].readout == pytest.approx(expected)


def test_repeats_of_an_input_fall_into_one_fold():
    once = lfilter([1], [1, -0.8], noise(500))
    u = np.tile(once - once.mean(), 4) + 0.01 * noise(2000)
    folds = task_of(u, u).folds.reshape(4, 500)
    assert (folds == np.arange(500) // 125).all()
    assert period_of(noise(2000, 1)) == period_of(np.sin(np.arange(2000) / 9)[:, None]) == 0


def test_the_forecaster_has_the_state_space_family_too():
    """Noise on the output biases an autoregression, and not a model of the free run."""
    u = noise(1300)
    y = lfilter([0.1], [1, -1.8, 0.98], u)
    measured = y[:1200] + 0.3 * noise(1200, seed=1)
    forecaster = Forecaster().fit(measured, u[:1200])
    assert "state-space model" in forecaster.report()
    assert np.std(forecaster.predict(measured, 100, u) - y[1200:]) < 0.05
