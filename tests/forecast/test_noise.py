"""Chaos seen through noise: the flow, its filter, its ensemble and its climate."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import expm, toeplitz

from echoshift import Forecaster
from echoshift.filtering.extended import Features
from echoshift.models.flow import Flow
from echoshift.systems import lorenz

INTERVAL, EXPONENT = 0.03, 0.9056  # Lorenz's largest Lyapunov exponent, from Sprott (2003).


@pytest.fixture(scope="module")
def clean():
    series = lorenz.simulate(300, interval=INTERVAL)
    return np.column_stack([series[name].values[0] for name in "xyz"])


@pytest.fixture(scope="module")
def measured(clean):
    return clean + 0.05 * clean.std(axis=0) * np.random.default_rng(0).standard_normal(clean.shape)


@pytest.fixture(scope="module")
def forecaster(measured):
    return Forecaster().fit(measured[:2000])


def decaying(rate=-0.1, process=0.2, noise=0.5):
    """ds/dt = rate × s."""
    features = Features(np.array([[0, 0, 1]]), np.zeros((1, 0)), 1.0)
    weights, hidden = np.array([[rate]]), np.zeros((0, 2), np.int64)
    return Flow(features, weights, hidden, np.array([process]), np.array([noise]), 8, weights[None])


def test_the_smoother_of_a_linear_flow_is_the_conditional_mean_also_across_a_gap():
    y = np.random.default_rng(0).standard_normal(300)
    y[140:150] = np.nan
    kept, known = expm([[-0.1]])[0, 0], np.isfinite(y)
    prior = toeplitz(kept ** np.arange(300)) * 0.2 / (1 - kept**2)
    exact = prior[:, known] @ np.linalg.solve(prior[known][:, known] + 0.5 * np.eye(290), y[known])
    found = decaying().smooth(np.empty((300, 0)), y[:, None])[:, 0]
    assert found[100:] == pytest.approx(exact[100:], abs=1e-5)


def test_the_filters_slopes_are_the_derivatives_of_its_predictions():
    y, flow = np.sin(np.arange(40.0) / 9)[:, None], decaying(process=0, noise=1e12)
    y[0], slopes = 1, np.zeros((40, 1, 1))
    flow.passage(y[:, :0], y, slopes)
    less, more = (
        replace(flow, weights=flow.weights + d).passage(y[:, :0], y) for d in (-1e-6, 1e-6)
    )
    assert slopes[..., 0] == pytest.approx((more.states - less.states) / 2e-6, rel=2e-3, abs=1e-9)


def test_a_flow_is_chosen_and_finds_the_noise(forecaster):
    assert forecaster.fitted_.family == "flow"
    assert np.sqrt(forecaster.fitted_.model.noise) == pytest.approx(0.05, rel=0.1)


def test_smoothing_leaves_under_a_fifth_of_the_noise_and_fills_gaps(forecaster, clean, measured):
    gappy = measured[2000:4000].copy()
    gappy[500:520], gappy[900:1100, 1:] = np.nan, np.nan
    errors = (forecaster.smooth(gappy) - clean[2000:4000]) / clean.std(axis=0)
    assert errors.std() < 0.05 / 5 and abs(errors[500:1100]).max() < 0.1


@pytest.mark.filterwarnings("error")
def test_pure_noise_is_smoothed_away_in_silence():
    noise = np.random.default_rng(0).normal(size=3000)
    assert Forecaster().fit(noise[:400]).smooth(noise).std() < 0.3


def test_other_models_smooth_a_slow_signal_and_keep_sharp_peaks():
    rows = np.arange(1200)
    noise = 0.05 * np.random.default_rng(0).standard_normal(1200)
    for clean, left in ((np.sin(rows / 20), 0.4), (5.0 * (rows % 40 == 0), 1.1)):
        found = Forecaster(missing="none").fit(clean + noise).smooth(clean + noise)
        assert np.std(found - clean) < left * 0.05


def test_a_forecast_starts_from_the_filtered_state_also_from_one_coordinate(
    forecaster, clean, measured
):
    starts = np.arange(3000, 9000, 300)
    histories = [measured[start - 400 : start].copy() for start in starts]
    for history in histories:
        history[-60:, 1:] = np.nan
    errors = (forecaster.predict(histories, 1)[:, 0] - clean[starts]) / clean.std(axis=0)
    assert errors.std() < 0.05 / 2


def test_the_band_covers_and_is_narrow_where_the_error_is_small(forecaster, measured):
    starts = np.arange(2500, 9500, 100)
    found = np.array(forecaster.forecasts([measured[s - 300 : s] for s in starts], 200))
    value, low, high = found.swapaxes(0, 1)
    truth = measured[starts[:, None] + np.arange(200)]
    assert 0.85 <= np.mean((low <= truth) & (truth <= high)) <= 0.95
    widths, errors = (
        each[:, 80:120].mean(axis=(1, 2)) for each in (high - low, abs(value - truth))
    )
    narrow = widths < np.median(widths)
    assert errors[narrow].mean() < errors[~narrow].mean() / 2


def test_the_climate_and_the_lyapunov_exponent_are_the_systems(forecaster):
    climate = forecaster.fitted_.climate
    assert climate.exponent / INTERVAL == pytest.approx(EXPONENT, rel=0.15)
    assert climate.broken == 0 and min(climate.histogram, climate.spectrum) > 0.8
    assert f"exponent is {climate.exponent:.2g} a step" in forecaster.report()


def test_a_flow_is_saved_whole_and_adapts(forecaster, measured, tmp_path):
    forecaster.save(tmp_path / "flow.nc")
    loaded = Forecaster.load(tmp_path / "flow.nc")
    assert np.array_equal(*(each.sample(measured[:900], 9, 4) for each in (loaded, forecaster)))
    assert loaded.report() == forecaster.report()
    adapted = loaded.adapt(measured[5000:5200])
    assert adapted.predict(measured[:6000], 5) == pytest.approx(measured[6000:6005], abs=2)
