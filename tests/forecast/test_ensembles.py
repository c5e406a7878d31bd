"""Possible futures and their band, on processes whose distributions are known."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.signal import lfilter

from echoshift import Forecaster


def noise(rows, seed=0):
    return np.random.default_rng(seed).standard_normal(rows)


@pytest.fixture(scope="module")
def reverting():
    series = lfilter([1], [1, -0.8], noise(3000))
    return series, Forecaster().fit(series)


def test_futures_of_an_autoregression_have_its_mean_variance_and_correlation(reverting):
    series, forecaster = reverting
    futures, leads = forecaster.sample(series, 20, 4000), np.arange(1, 21)
    assert futures.mean(axis=0) == pytest.approx(series[-1] * 0.8**leads, abs=0.35)
    assert futures.std(axis=0) == pytest.approx(np.sqrt((1 - 0.64**leads) / 0.36), rel=0.15)
    assert np.corrcoef(futures[:, -2:].T)[0, 1] == pytest.approx(0.8, abs=0.05)


def test_a_seed_repeats_the_futures(reverting):
    series, forecaster = reverting
    same, again, other = (forecaster.sample(series, 5, 3, seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(same, again) and not np.allclose(same, other)


def test_futures_come_in_the_form_of_the_history(reverting):
    values, forecaster = reverting
    plain = forecaster.sample(values, 4, 3)
    series = pd.Series(values, pd.RangeIndex(3000, name="time"), name="x")
    found = forecaster.sample(series, 4, 3)
    assert found.index.names == ["sample", "time"]
    assert found.unstack().columns.tolist() == [3000, 3001, 3002, 3003]
    assert np.array_equal(found.unstack(), plain)
    assert np.array_equal(forecaster.sample(series.to_frame(), 4, 3).iloc[:, 0].unstack(), plain)
    expected = xr.DataArray(plain, {"time": np.arange(3000, 3004)}, ("sample", "time"), "x")
    xr.testing.assert_identical(forecaster.sample(series.to_xarray(), 4, 3), expected)
    xr.testing.assert_equal(forecaster.sample(series.to_frame().to_xarray(), 4, 3).u0, expected)
    assert forecaster.sample([values, values], 4, 3).shape == (3, 2, 4)


@pytest.mark.parametrize(("count", "message"), [(0, "at least 1"), (10**8, "fewer steps or")])
def test_a_bad_count_is_refused(reverting, count, message):
    with pytest.raises(ValueError, match=message):
        reverting[1].sample(reverting[0], 5, count)


@pytest.mark.parametrize(
    "process",
    [
        lambda shocks: shocks.cumsum(),
        lambda shocks: (0.3 + shocks).cumsum(),
        lambda shocks: np.exp((0.01 + 0.02 * shocks).cumsum()),
        lambda shocks: np.exp(0.01 * np.arange(len(shocks)) + 0.05 * shocks),
    ],
    ids=["walk", "drift", "compound growth", "noisy growth"],
)
def test_the_band_covers_walks_and_growth(process):
    covered = []
    for seed in range(8):
        series, starts = process(noise(700, seed)), range(400, 700, 20)
        found = Forecaster().fit(series[:400]).forecasts([series[:s] for s in starts], 20)
        _, low, high = np.hstack(found)[..., 0]
        covered.append((low <= series[400:]) & (series[400:] <= high))
    assert 0.85 <= np.mean(covered) <= 0.95
