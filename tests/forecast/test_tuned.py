"""The forecaster with no settings: accuracy beside simple rivals, the band, and transfer."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

from echoshift import Forecaster
from echoshift.models.pod import lifted, pod
from echoshift.papers.chaos_benchmark.rivals import parroting
from echoshift.papers.chaos_benchmark.scores import valid_periods
from echoshift.systems import charney_devore, kuramoto_sivashinsky, lorenz

K = np.arange(2500.0)


def noise(seed, size=2500):
    return np.random.default_rng(seed).standard_normal(size)


def rmse(forecast, truth):
    return np.sqrt(np.mean((forecast - truth) ** 2))


def lorenz_rows(rho, duration, seed):
    series = lorenz.simulate(duration, rho=rho, seed=seed)
    return np.column_stack([series[name].values[0] for name in "xyz"])[::3]


def horizon(forecaster, series, steps, lead=200):
    """Mean steps until the error is 0.4 standard deviations, from starts in the second half."""
    starts = np.linspace(len(series) // 2, len(series) - steps, 16).astype(int)
    found = forecaster.predict([series[start - lead : start] for start in starts], steps)
    errors = (found - series[starts[:, None] + np.arange(steps)]) / series.std(axis=0)
    lost = np.square(errors).mean(axis=2) > 0.4**2
    return np.where(lost.any(axis=1), lost.argmax(axis=1), steps).mean()


@pytest.fixture(scope="module")
def chaos():
    return lorenz_rows(28, 240, 1)


@pytest.fixture(scope="module")
def scalar(chaos):
    return Forecaster().fit(chaos[:1500, :1])


@pytest.mark.parametrize("rows", [100, 2000])
@pytest.mark.parametrize(
    "exact",
    [
        np.sin(0.05 * K),
        np.sin(0.05 * K) + 0.5 * np.sin(0.131 * K),
        3 - 0.5 * K + np.sin(K),
        (K / 100) ** 2,
        K % 7,
    ],
    ids=["tone", "two tones", "falling", "parabola", "saw"],
)
def test_what_obeys_a_linear_recurrence_is_continued_exactly(exact, rows):
    forecast = Forecaster().fit(exact[:rows]).predict(exact[:rows], 100)
    assert forecast == pytest.approx(exact[rows : rows + 100], abs=1e-5 * exact.std())


@pytest.mark.parametrize(
    ("clean", "level", "period"),
    [
        (np.sin(2 * np.pi * K / 126), 0.1, 126),
        (np.exp(-(((K % 90 - 45) / 2) ** 2)), 0.01, 90),
        (0.01 * K + np.sin(2 * np.pi * K / 30), 0.1, 30),
    ],
    ids=["tone", "pulses", "trend"],
)
def test_noisy_cycles_match_a_copy_of_the_last_one_and_the_band_holds_them(clean, level, period):
    series = clean + level * noise(0)
    value, low, high = Forecaster().fit(series[:2000]).forecasts(series[:2000], 400)[0][..., 0]
    truth = series[2000:2400]
    assert rmse(value, truth) < 1.1 * level * np.sqrt(2)  # A copy has the noise of two cycles.
    assert 0.8 <= np.mean((low <= truth) & (truth <= high)) <= 0.97


def test_a_river_stays_positive_and_is_forecast_as_well_as_by_persistence():
    rain = np.random.default_rng(0).exponential(size=1200) ** 3 * (noise(1, 1200) > 0.8)
    flow = 50 + 100 * lfilter([0.5, 1], [1, -0.85], rain)
    starts, forecaster = np.arange(740, 1180, 11), Forecaster().fit(flow[:730])
    found = np.array(forecaster.forecasts([flow[:start] for start in starts], 14))[..., 0]
    truth = flow[starts[:, None] + np.arange(14)]
    assert found.min() >= 0
    assert rmse(found[:, 0], truth) < rmse(flow[starts - 1, None], truth)
    assert forecaster.fitted_.family in ("linear", "autoregression")


def test_white_noise_has_no_horizon():
    forecaster = Forecaster().fit(noise(2, 600))
    assert forecaster.horizon_ <= 2
    assert abs(forecaster.predict(noise(3, 200), 50)).max() < 0.5


def test_one_chaotic_coordinate_lasts_twice_as_long_as_parroting(scalar, chaos):
    starts = range(2000, 7500, 500)
    ours = [scalar.predict(chaos[s - 200 : s, :1], 300) for s in starts]
    theirs = [parroting(np.vstack([chaos[:1500, :1], chaos[s - 5 : s, :1]]), 300) for s in starts]
    ours, theirs = (
        np.mean(
            [valid_periods(f, chaos[s : s + 300, :1]) for f, s in zip(each, starts, strict=True)]
        )
        for each in (ours, theirs)
    )
    assert ours > 2 * theirs


def test_the_band_covers_and_opens_to_the_spread(scalar, chaos):
    starts, x = np.arange(2000, 7000, 50), chaos[:, 0]
    low, high = scalar.predict_band([x[start - 200 : start] for start in starts], 900)
    truth = x[starts[:, None] + np.arange(900)]
    covered = (low <= truth) & (truth <= high)
    own = ~scalar.extrapolated([x[start - 200 : start] for start in starts], 900)
    assert 0.8 <= covered[own].mean() <= 0.97 and covered[~own].sum() >= 0.9 * (~own).sum()
    # One fit's band rests on a few dozen independent errors, so it scatters from lead to lead.
    assert min(part.mean() for part in np.split(covered, [30, 100, 300], axis=1)) > 0.7
    assert (high - low)[:, 0].mean() < 0.01 * x.std()
    spread = np.quantile(x, [0.025, 0.975])
    edges = np.array([np.median(low[:, -1]), np.median(high[:, -1])]) / spread
    assert edges == pytest.approx(1, abs=0.15)
    assert 50 < scalar.horizon_ < 450
    assert f"{scalar.horizon_} steps" in scalar.report()


@settings(max_examples=12)
@given(st.integers(0, 1000), st.integers(100, 300), st.sampled_from([1e-9, 1, 1e9]))
def test_no_forecast_runs_away_unflagged(seed, rows, unit):
    random = np.random.default_rng(seed)
    poles = random.uniform(0.5, 0.98) * np.exp(1j * random.uniform(0, 3) * np.array([1, -1]))
    series = unit * lfilter([1], np.poly(poles).real, random.standard_normal(rows)) ** 3
    forecaster = Forecaster(missing="none").fit(series)
    value, low, high = forecaster.forecasts(series, 3 * rows)[0]
    assert (low <= value).all() and (value <= high).all()
    far = abs(value[:, 0] - series.mean()) > 2 * np.ptp(series)
    assert forecaster.extrapolated(series, 3 * rows)[far].all()


def test_a_linear_model_is_followed_beyond_the_data_and_flagged():
    growing = np.exp(K[:700] / 150) * np.sin(K[:700] / 3)
    (outlook,) = Forecaster().fit(growing[:400]).outlooks(growing[:400], 300)
    assert outlook.values[:, 0] == pytest.approx(growing[400:], abs=1e-5)
    assert not outlook.extrapolated[0] and outlook.extrapolated[50:].all()


def test_a_field_is_trained_with_noise_and_gains_from_more_data():
    series = kuramoto_sivashinsky.simulate(2500, 0.25, length=22, points=24, averaging=500)
    values = series.state.values[0]
    forecaster = Forecaster().fit(values[:2600])
    assert forecaster.fitted_.settings["noise"] > 0
    assert horizon(forecaster, values, 500) > 2 * horizon(
        Forecaster(washout=20).fit(values[:300]), values, 500
    )


def test_a_hybrid_is_tuned_and_outlasts_the_data_alone(tmp_path):
    values = charney_devore.simulate(4000, interval=0.5, averaging=500).state.values[0]
    basis = pod(values, 5)[0]
    reduced = charney_devore.dynamics().galerkin(basis)
    rough = charney_devore.dynamics(gamma=0.21)
    alone, hybrid = (Forecaster(model=model).fit(values[:120]) for model in (None, rough))
    assert horizon(hybrid, values, 800) > 1.5 * horizon(alone, values, 800)

    on_modes = Forecaster(model=reduced, basis=basis).fit(values[:600])
    on_modes.save(tmp_path / "a.nc")
    loaded = Forecaster.load(tmp_path / "a.nc", reduced)
    value, low, high = loaded.forecasts(values[:900], 5)[0]
    assert np.array_equal(value, on_modes.predict(values[:900], 5))
    assert value == pytest.approx(values[900:905] @ basis @ basis.T, abs=0.01)
    assert np.mean((low <= values[900:905]) & (values[900:905] <= high)) > 0.5
    with pytest.raises(ValueError, match="not the one"):
        Forecaster.load(tmp_path / "a.nc", lambda states: states)
    with pytest.raises(ValueError, match="turned states"):
        Forecaster(model=lambda states: lifted(reduced, basis)(states)[:, :2]).fit(values[:200])


def test_transfer_from_100_rows_beats_scratch_and_reuse_and_is_saved(chaos, tmp_path):
    source, target = Forecaster().fit([chaos[:1500], chaos[2000:3500]]), lorenz_rows(36, 120, 2)
    before = source.predict(chaos[:300], 5)
    ours, scratch, reuse = (source.adapt(target[:100], mu) for mu in (None, 0, np.inf))
    assert np.array_equal(source.predict(chaos[:300], 5), before)
    assert horizon(ours, target, 500) > max(horizon(each, target, 500) for each in (scratch, reuse))
    assert np.array_equal(
        *(f.predict(target[:99], 9) for f in (scratch, Forecaster().fit(target[:100])))
    )
    ours.save(tmp_path / "model.nc")
    loaded = Forecaster.load(tmp_path / "model.nc")
    assert (loaded.report(), loaded.mu_) == (ours.report(), ours.mu_)
    for pair in ((loaded, ours), (loaded.adapt(target[:150]), source.adapt(target[:150]))):
        assert np.array_equal(*(each.forecasts(target[:300], 20) for each in pair))


def test_an_unrelated_source_does_no_harm(scalar):
    tone = 100 + np.sin(K / 4)
    assert scalar.adapt(tone[:100]).predict(tone[:100], 50) == pytest.approx(
        tone[100:150], abs=1e-6
    )


@pytest.mark.parametrize("family", ["kernel", "analogues"])
def test_every_family_is_saved_whole(family, scalar, chaos, tmp_path):
    scalar.save(tmp_path / "model.nc")
    tuned = Forecaster.load(tmp_path / "model.nc").fitted_, scalar.fitted_
    predictors = [each.source.families[family].models[0] for each in tuned]
    rows = np.vstack([chaos[: predictors[0].memory, :1] / 8, np.full((20, 1), np.nan)])[None]
    limits = np.array([[-9.0], [9.0]])
    found = [
        each.forecast(tuned[0].coordinates, limits, rows[..., :0], rows) for each in predictors
    ]
    assert np.isfinite(found).all() and np.array_equal(*found)
