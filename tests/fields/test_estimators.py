"""Both estimators on fields, as users call them."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from echoshift import Forecaster, TransferESN


def rmse(found, truth):
    return float(np.sqrt(np.nanmean((found.values - truth.values) ** 2)))


def test_chaos_gets_a_local_model_that_lasts(local, chaos):
    test = chaos(101, seed=1)
    forecast = local.predict(test[:11], 90)
    assert "Model: a local one" in local.report() and "periodic" in local.report()
    assert rmse(forecast, test[11:]) < 0.05 * float(test.std())
    xr.testing.assert_identical(forecast.copy(data=test[11:].values), test[11:])
    xr.testing.assert_equal(local.predict(test[:11], 5), forecast[:5])
    assert not local.extrapolated(test[:11], 5).any()


def test_a_local_model_serves_a_longer_line_of_the_same_spacing(local, chaos):
    test = chaos(42, points=200, seed=2)
    for order in (1, -1):
        history, truth = test[:2, ::order].T, test[2:, ::order].T
        assert rmse(local.predict(history, 40), truth) < 0.03 * float(test.std())
    with pytest.raises(ValueError, match=r"are 1\.5 apart, and the model's were 0\.75"):
        local.predict(test[:, ::2], 1)
    with pytest.raises(ValueError, match=r"sampled every 0\.5"):
        local.predict(test[::2], 1)


def test_its_band_and_its_samples_match_its_errors(local, chaos):
    """After so short a recording the last third improves the model, so its band errs wide."""
    test = chaos(300, seed=3)
    found, (low, high) = local.backtest(test, 40), local.predict_band(test[:2], 40)
    assert found.coverage[0] > 0.85 and float((high - low)[-1].mean()) / 2 < 8 * found.rmse[-1, 0]
    assert found.rmse[-1] < found.persistence[-1] / 20
    futures = local.sample(test[:2], 40, 16)
    assert futures.dims == ("sample", "time", "x")
    assert 0.25 < float(futures[:, -1].std("sample").mean()) / found.rmse[-1, 0] < 4


def test_a_breakdown_is_flagged_and_never_passes_for_the_model(local, chaos, caplog):
    history = 40 * chaos(2) * (-1) ** np.arange(48)
    assert local.extrapolated(history, 200).all()
    assert "far outside the range" in caplog.text
    low, high = local.predict_band(history, 200)
    assert np.isfinite(low).all() and float((high - low).min()) > 2


def test_a_few_snapshots_teach_it_a_changed_equation(local, chaos):
    target = chaos(60, points=64, dispersion=0.1, seed=4)
    adapted = local.adapt(target[:20])
    errors = [rmse(each.predict(target[:30], 30), target[30:]) for each in (adapted, local)]
    assert errors[0] < errors[1] / 4 and adapted.mu_ < np.inf
    with pytest.raises(ValueError, match="too few rows: 6 snapshots"):
        local.adapt(target[:4])


def test_a_few_modes_are_forecast_exactly_and_the_mask_is_kept(reduced, waves):
    forecast = reduced.predict(waves[:250], 50)
    assert "Model: 2 modes" in reduced.report() and "sst (K) on 8 × 10 points" in reduced.report()
    xr.testing.assert_allclose(forecast, waves[250:], rtol=0, atol=1e-4)
    assert (forecast.name, forecast.attrs) == ("sst", {"units": "K"})


def test_answers_have_the_historys_order_names_and_runs(reduced, waves):
    def changed(field):
        return field.sortby("lat").transpose("lon", "time", "lat").rename(time="valid_time")

    newest_first = changed(waves[:250][::-1])
    xr.testing.assert_allclose(reduced.predict(newest_first, 3), changed(waves[250:253]))
    runs = xr.concat([waves, waves.copy(data=waves.roll(time=-20).values)], "member")
    found = reduced.predict(runs[:, :250], 3)
    xr.testing.assert_allclose(found, runs[:, 250:253])
    assert [each.sizes["time"] for each in reduced.predict([waves, waves[:99]], 2)] == [2, 2]
    with pytest.raises(ValueError, match="other points than the model's"):
        reduced.predict(waves.assign_coords(lon=waves.lon + 1), 1)


def test_a_gap_in_the_last_snapshot_is_filled_and_flagged(reduced, waves):
    history = waves[:250].copy()
    history[-1, :2] = np.nan
    xr.testing.assert_allclose(reduced.predict(history, 3), waves[250:253])
    assert reduced.extrapolated(history, 3)[:, 0, 0].all()


def test_known_inputs_drive_a_field():
    force = np.random.default_rng(0).normal(size=220)
    shapes = np.array([np.sin(np.arange(12)), np.cos(np.arange(12) / 3)])
    field = xr.DataArray(np.c_[force, np.roll(force, 1)] @ shapes, dims=("time", "x"))
    found = Forecaster().fit(field[1:200], force[1:200]).predict(field[1:200], 20, force[1:])
    assert found.values == pytest.approx(field[200:].values, abs=1e-5)


@pytest.mark.parametrize("name", ["local", "reduced"])
def test_a_saved_forecaster_answers_alike(name, request, chaos, waves, tmp_path):
    model, history = request.getfixturevalue(name), chaos(5) if name == "local" else waves
    model.save(tmp_path / "model.nc")
    loaded = Forecaster.load(tmp_path / "model.nc")
    assert (loaded.report(), loaded.horizon_) == (model.report(), model.horizon_)
    for edges in zip(*(each.predict_band(history, 9) for each in (loaded, model)), strict=True):
        xr.testing.assert_identical(*edges)


def test_two_sensors_rebuild_a_pulse_far_better_than_a_linear_estimate(rebuilder, pulses):
    test = pulses(400, start=1000)
    sensors = test[:, [0, 10]]
    found, (low, high) = rebuilder.predict(sensors), rebuilder.predict_band(sensors)
    xr.testing.assert_identical(found.copy(data=test.values), test)
    past = np.lib.stride_tricks.sliding_window_view(sensors.values, 8, axis=0).reshape(393, -1)
    design = np.column_stack([past, np.ones(393)])
    linear = np.mean((design @ np.linalg.lstsq(design, test[7:].values)[0] - test[7:].values) ** 2)
    assert rmse(found, test) ** 2 < linear / 5
    assert 0.8 < float(((low <= test) & (test <= high)).sum() / found.count()) < 0.98
    score = 1 - rmse(found, test) ** 2 / float(test.where(found.notnull()).var("time").mean())
    assert rebuilder.score(sensors, test) == pytest.approx(score)
    report = rebuilder.report(sensors, test)
    assert "linear stochastic estimation" in report and "The nonlinear model helps" in report


def test_a_table_of_sensors_gives_a_field_with_its_times(rebuilder, pulses, tmp_path):
    sensors = pulses(200)[:, [0, 10]]
    expected = rebuilder.predict(sensors)
    rebuilder.save(tmp_path / "model.nc")
    loaded = TransferESN.load(tmp_path / "model.nc")
    table = pd.DataFrame(sensors.values, pd.Index(sensors.time.values, name="time"))
    xr.testing.assert_allclose(loaded.predict(table[::-1]), expected[::-1])
    assert loaded.predict(sensors.values).values == pytest.approx(expected.values, nan_ok=True)


def test_a_sensor_transfers_to_a_sharper_pulse(rebuilder, pulses):
    target, test = pulses(250, width=2.4, start=2000), pulses(400, width=2.4, start=3000)
    adapted = rebuilder.adapt(target[:, [0, 10]], target)
    errors = [1 - each.score(test[:, [0, 10]], test) for each in (adapted, rebuilder)]
    assert errors[0] < errors[1] / 4
    assert "target rows" in adapted.report()


def test_a_field_can_be_the_input(waves):
    y = pd.Series(waves.mean(["lat", "lon"]).values, waves.time.to_index(), name="mean")
    found = TransferESN(members=1).fit(waves[:200], y[:200]).predict(waves)
    assert found[200:].values == pytest.approx(y[200:].values, abs=1e-6)
    assert (found.name, found.dims) == ("mean", ("time",))


def test_mistakes_with_fields_are_named(waves, reduced):
    mistakes = {
        "constant in time": lambda: Forecaster().fit(0 * waves),
        "must be the time": lambda: Forecaster().fit(waves.drop_vars("time").rename(time="n")),
        "more than three dimensions": lambda: Forecaster().fit(waves.expand_dims(a=2, b=2)),
        "infinite": lambda: Forecaster().fit(waves.fillna(np.inf)),
        "real numbers": lambda: Forecaster().fit(waves * 1j),
        "too few rows": lambda: Forecaster().fit(waves[:4]),
        "a field must be": lambda: reduced.predict(waves.values, 1),
        "ask for fewer steps": lambda: reduced.predict(waves, 10**7),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(ValueError, match=message):
            mistake()
