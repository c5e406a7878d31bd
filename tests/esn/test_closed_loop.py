import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from echoshift import Regression
from echoshift.esn.closed_loop import Runs
from echoshift.esn.features import FeatureMap
from echoshift.esn.radial import RadialMap, fading_window
from echoshift.esn.random_reservoirs import ReservoirSettings, sparse_reservoir


@given(st.integers(0, 2), st.integers(1, 3), st.integers(1, 3), st.integers(1, 35), st.booleans())
def test_a_run_is_the_readout_of_the_features_that_it_drives(inputs, outputs, lags, runs, radial):
    random, width = np.random.default_rng(runs), (inputs + outputs) * lags
    settings = ReservoirSettings(9, leak=0.7, bias_scale=1, inputs_per_node=2)
    features = FeatureMap(sparse_reservoir(settings, width, (0,)), lags, lags)
    if radial:
        delays, window = FeatureMap.linear(inputs, lags, outputs, lags), fading_window(width, 1, 3)
        centres = random.normal(size=(9, window.shape[0]))
        features = RadialMap(**vars(delays), projection=window, centres=centres)
    readouts = 0.2 * random.normal(size=(2, features.width, outputs))
    driving, known = random.normal(size=(runs, 12, inputs)), np.full((runs, 12, outputs), np.nan)
    known[:, 4] = 0.3
    limits = np.repeat([[-0.6], [0.5]], outputs, axis=1)
    batch = Runs(features, readouts, np.eye(features.width)[[-1] * runs], limits)
    found = np.concatenate([batch.advance(driving[:, s], known[:, s]) for s in np.s_[:5, 5:]], 2)
    for readout, run in zip(readouts, found[:, -1], strict=True):
        ((_, x),) = features.driven(driving[-1], run)
        expected = (x @ readout).clip(*limits)
        expected[4] = 0.3
        assert run == pytest.approx(expected, abs=1e-12)


@given(st.lists(st.booleans(), min_size=6, max_size=6))
def test_dropping_idle_centres_changes_no_answer(idle):
    random, delays = np.random.default_rng(0), FeatureMap.linear(0, 2, 1, 2)
    centres, window = random.normal(size=(6, 2)), fading_window(2, 1, 2)
    features = RadialMap(**vars(delays), projection=window, centres=centres)
    readouts, series = random.normal(size=(2, features.width, 1)), random.normal(size=(9, 1))
    readouts[:, np.flatnonzero(idle)] = 0
    fewer, kept = features.without_idle_centres(readouts)
    ((_, x),), ((_, short),) = (each.driven(series[:, :0], series) for each in (features, fewer))
    assert fewer.nodes == 6 - sum(idle[1:])
    assert short @ kept == pytest.approx(x @ readouts)


@given(st.integers(1, 300), st.integers(1, 4), st.integers(1, 32))
def test_a_fading_window_counts_every_delay_once_and_keeps_a_constants_size(lags, columns, taps):
    window = fading_window(lags, columns, taps)
    assert window.shape == (min(taps, lags) * columns, lags * columns)
    assert ((window.toarray() > 0).sum(axis=0) == 1).all()
    assert np.square(window.sum(axis=1)).sum() == pytest.approx(1)


@given(st.integers(1, 60), st.integers(1, 40))
def test_ridge_by_qr_updates_equals_that_by_the_svd(rows, features):
    random = np.random.default_rng(rows)
    regression = Regression.of(
        [(random.normal(size=(rows, features)), random.normal(size=(rows, 2)))]
    )
    rates, prior = np.array([1e-8, 1e-3, 10]), random.normal(size=(features, 2))
    expected = pytest.approx(regression.readouts(rates, prior), abs=1e-8)
    assert regression.few_readouts(rates, prior) == expected
