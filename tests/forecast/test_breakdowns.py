"""A forecast is the model's own, or is flagged. Every truth here is exact."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

from echoshift import Forecaster
from echoshift.systems import lorenz

K = np.arange(4000)


def noise(rows, size=1.0, seed=0):
    return size * np.random.default_rng(seed).standard_normal(rows)


@pytest.fixture(scope="module")
def chaos():
    return lorenz.simulate(30, interval=0.03).x.values[0]


@pytest.fixture(scope="module")
def unstable(chaos):
    """A fitted nonlinear model, spoilt so that each step overshoots."""
    forecaster = Forecaster().fit(chaos[:600])
    model = forecaster.fitted_.model
    assert model.nodes
    readout = model.readout.copy()
    readout[-1 - model.features.output_lags] += 0.5
    forecaster.fitted_ = replace(forecaster.fitted_, model=replace(model, readout=readout))
    return forecaster


def test_a_finely_sampled_series_gets_a_model_that_keeps_its_climate():
    fitted = Forecaster().fit(lorenz.simulate(100).x.values[0]).fitted_
    assert fitted.climate.broken == 0
    assert fitted.climate.histogram > 0.8
    assert fitted.climate.exponent == pytest.approx(0.009056, rel=0.2)


def test_rows_after_a_breakdown_are_the_mean_and_are_flagged(unstable, chaos, caplog):
    (outlook,) = unstable.outlooks(chaos[:700], 300)
    own = outlook.sound.sum()
    assert own < 300 and f"broke down at step {own + 1}." in caplog.text
    assert outlook.values[own:] == pytest.approx(chaos[:600].mean())
    assert unstable.extrapolated(chaos[:700], 300)[own:].all()
    low, high = outlook.band[:, own:, 0]
    spread = np.quantile(chaos[:600], [0.025, 0.975])
    assert low.max() <= spread[0] + 1e-9 and high.min() >= spread[1] - 1e-9
    assert np.isnan(unstable.sample(chaos[:700], 300, 20)[:, -1]).all()
    assert "all break down" in unstable.report()


@settings(max_examples=10, deadline=None)
@given(st.integers(1, 80), st.integers(1, 200), st.integers(600, 900))
def test_the_first_steps_do_not_depend_on_how_many_follow(unstable, chaos, steps, more, end):
    short, long = (unstable.outlooks(chaos[:end], n)[0] for n in (steps, steps + more))
    assert np.array_equal(short.values, long.values[:steps])
    assert np.array_equal(short.extrapolated, long.extrapolated[:steps])
    np.testing.assert_allclose(short.band, long.band[:, :steps], atol=1e-9)
    np.testing.assert_allclose(short.samples(5, 0), long.samples(5, 0)[:, :steps], atol=1e-9)


def test_a_tank_that_fills_beyond_its_range_is_followed_and_flagged():
    pump = np.repeat(np.random.default_rng(0).uniform(-1, 1, 30), 20)
    pump[400:] = 0.9
    level = 100 + pump.cumsum() + noise(600, 0.01)
    (outlook,) = Forecaster().fit(level[:400], pump[:400]).outlooks(level[:400], 200, pump)
    assert level[-1] > level[:400].max() + np.ptp(level[:400])
    assert outlook.values[:, 0] == pytest.approx(level[400:], abs=0.2)
    assert outlook.extrapolated[-1] and outlook.sound.all()


def test_the_band_stays_around_peaks_that_an_input_explains():
    pulses = 1.0 * (np.random.default_rng(0).random(1600) < 0.015)
    y = 100 + 80 * pulses + noise(1600, 2, 1)
    value, low, high = Forecaster().fit(y[:1000], pulses[:1000]).forecasts(y[:1000], 600, pulses)[0]
    peaks = pulses[1000:] > 0
    assert value[peaks] == pytest.approx(180, abs=1.5)
    assert [(value - low)[peaks].mean(), (high - value)[peaks].mean()] == pytest.approx(
        [3.3, 3.3], rel=0.25
    )


@pytest.mark.parametrize("rows", [5, 20])
@pytest.mark.parametrize("fitted_before", [False, True])
def test_a_shifted_level_is_kept(rows, fitted_before):
    clean = 10 + 2 * np.sin(2 * np.pi * K[:450] / 7) + 10 * (K[:450] >= 380)
    y, end = clean + noise(450, 0.3, 2), 380 + rows
    forecaster = Forecaster().fit(y[: 300 if fitted_before else end])
    assert forecaster.predict(y[:end], 30) == pytest.approx(clean[end : end + 30], abs=0.7)
    assert forecaster.predict(y[:300], 30) == pytest.approx(clean[300:330], abs=0.7)


def test_a_flood_is_no_shift():
    rain = np.random.default_rng(0).exponential(size=505)
    rain[500] = 60
    flow = lfilter([1], [1, -0.8], rain)
    assert Forecaster().fit(flow[:500]).predict(flow, 30)[-1] < flow[:500].max()


def test_only_a_trend_takes_a_positive_column_below_zero():
    falling = 320 - K[:300] + noise(300, 3)
    assert Forecaster().fit(falling).predict(falling, 60)[-1] == pytest.approx(-39, abs=3)


def test_half_a_season_is_no_trend():
    warming = -10 * np.cos(K[:1500] / 360) + lfilter([1], [1, -0.9], noise(1500, 0.3))
    assert not Forecaster().fit(warming).fitted_.coordinates.slopes.any()


def test_the_summary_agrees_with_a_table_in_which_the_first_step_is_a_tie():
    y = np.sin(2 * np.pi * K[:1500] / 100) + lfilter([1], [1, -0.97], noise(1500, 0.15))
    skill = Forecaster().fit(y).fitted_.skill
    first, last = skill.lead_over("persistence")
    inside = (first <= skill.leads) & (skill.leads <= last)
    assert first > 1 and last >= 50
    assert (skill.rmse[0] < skill.rmse[skill.methods.index("persistence")])[inside].all()
