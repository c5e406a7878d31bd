"""The benchmark's scores, rivals and sets, on generated data."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.signal import lfilter

from echoshift.papers.benchmark import (
    catalogue,
    forecast_transfer,
    forecasting,
    identification,
    measured_pairs,
    series,
    simulated_pairs,
    transfer,
)
from echoshift.papers.benchmark.linear import Recording, fit_linear
from echoshift.papers.benchmark.measures import Answer, judged, mean_rmse
from echoshift.papers.benchmark.pairs import Pair, Window, consecutive


def column(*values):
    return np.array(values, float)[:, None]


def noise(rows, columns=1, seed=0):
    return np.random.default_rng(seed).standard_normal((rows, columns))


def ringing(inputs):
    """Two outputs, each of which depends on both inputs."""
    return lfilter([1, 0.5], [1, -1.8, 0.9], inputs @ [[1, 0.3], [-0.5, 2]], axis=0) + 5


def test_an_answer_is_scored_where_the_truth_is_known_and_a_blank_counts_as_the_fallback():
    answer = Answer(column(9, 1, 1, np.nan), column(9, 0, 0, np.nan), column(9, 2, 2, np.nan))
    found = judged(answer, column(np.nan, 1, 4, 6), fallback=np.array([2.0]), scale=2.0)
    assert found == pytest.approx(
        {"error": (25 / 3) ** 0.5 / 2, "coverage": 1 / 3, "interval": (2 + 42 + 80) / 3 / 2}
    )


def test_several_outputs_are_each_divided_by_their_deviation_and_averaged():
    outputs = np.tile([[1.0, 10.0], [-1.0, -10.0]], (30, 1))
    test = Recording(np.zeros((60, 1)), outputs)
    system = identification.System(test, {"": test}, relative=True)
    found = identification.tested(lambda *_: Answer(outputs + np.array([1, 5])), system, test)
    assert found["error"] == pytest.approx(0.75)
    assert mean_rmse(np.array([[3.0, 0], [-3, 0]])) == 1.5


def test_identification_shows_a_model_the_first_outputs_and_scores_all_the_others():
    test = Recording(np.zeros((25, 1)), np.ones((25, 1)))
    system = identification.System(test, {"": test}, lead=20)

    def run(inputs, measured):
        assert np.isnan(measured[:, 0]).tolist() == [False] * 20 + [True] * 5
        return Answer(column(*[99] * 20, 6, 1, 1, 1, 1))

    assert identification.tested(run, system, test)["error"] == pytest.approx(5**0.5)


def test_transfer_pools_the_tests_without_the_lead_of_each():
    tests = [Recording(column(99, 3), column(0, 0)), Recording(column(99, 4, 0), column(0, 0, 0))]
    found = transfer.tested(lambda x: Answer(x, x, x), Window("", tests[0], tests), lead=1)
    assert (found["error"], found["coverage"]) == pytest.approx(((25 / 3) ** 0.5, 1 / 3))


@pytest.mark.parametrize("measured", [True, False])
def test_the_linear_rival_finds_a_linear_system_exactly(measured):
    inputs = noise(900, 2)
    outputs = ringing(inputs)
    model = fit_linear([Recording(inputs[:500], outputs[:500])], lead=300, measured=measured)
    first = np.where(np.arange(400)[:, None] < 50, outputs[500:], np.nan)
    found = model.answer(inputs[500:], first if measured else None).value
    settled = 50 if measured else 350
    assert found[settled:] == pytest.approx(outputs[500 + settled :], abs=1e-5)


def test_the_linear_rival_integrates_only_if_it_is_told_where_to_start():
    inputs = noise(400)
    data = [Recording(inputs, inputs.cumsum(axis=0))]
    first = np.where(np.arange(400)[:, None] < 20, data[0].outputs + 7, np.nan)
    started = fit_linear(data, lead=20, measured=True).answer(inputs, first).value
    assert started == pytest.approx(data[0].outputs + 7, abs=1e-5)
    blind = fit_linear(data, lead=20, measured=False)
    kicked = blind.answer(inputs, np.where(np.arange(400)[:, None] < 1, 1e3, np.nan)).value
    assert kicked[200:] == pytest.approx(blind.answer(inputs).value[200:], abs=1e-5)


def test_the_forecast_rivals_on_series_that_they_know_exactly():
    task = series.Task(column(*range(10)), starts=[4, 6], steps=3, season=2)
    assert forecasting.seasonal(task).value.ravel().tolist() == [2, 3, 2, 4, 5, 4]
    assert forecasting.persistence(task).value.ravel().tolist() == [3, 3, 3, 5, 5, 5]
    assert task.truth.ravel().tolist() == [4, 5, 6, 6, 7, 8]
    tones = np.sin(np.outer(np.arange(300), [0.3, 0.71])) + 2
    task = series.Task(tones, starts=[200, 250], steps=40)
    assert forecasting.linear(task).value == pytest.approx(task.truth, abs=1e-8)


def test_m4_is_scored_by_its_mase_and_in_batches(tmp_path):
    ramps = np.outer([1, 2, 3], np.arange(248.0))
    training = np.where(np.arange(210) < 200, ramps[:, :210], np.nan)
    (tmp_path / "series").mkdir()
    np.savez(tmp_path / "series/m4-hourly.npz", train=training, test=ramps[:, 200:])
    found = forecasting.score("m4_hourly", tmp_path, ["seasonal"], batch=0, batches=2)
    assert (found.trial.tolist(), found.error.tolist()) == ([0, 2], [1.5, 1.5])


def test_a_field_is_forecast_through_its_modes_without_its_land(tmp_path):
    phases = 2 * np.pi * np.arange(54)[:, None, None] / 12 + np.arange(24).reshape(4, 6)
    field = 290 + np.sin(phases) + 1e-3 * noise(54, 24).reshape(54, 4, 6)
    field[:, 0, :2] = np.nan
    (tmp_path / "fields").mkdir()
    xr.DataArray(field, dims=["time", "lat", "lon"]).to_netcdf(tmp_path / "fields/sea-surface.nc")
    (task,) = series.SETS["sea_field"](tmp_path)
    assert task.basis.shape == (22, 5)
    errors = forecasting.score("sea_field", tmp_path).set_index("approach").error
    assert max(errors.linear, errors.seasonal) < 2e-3  # The noise is 1e-3.
    assert errors.ours < errors.persistence / 2


def test_the_sensor_is_scored_on_a_set_in_the_folder(tmp_path):
    inputs = noise(1200)
    outputs = lfilter([1], [1, -0.7], inputs, axis=0)
    columns = {
        "uEst": inputs[:600],
        "uVal": inputs[600:],
        "yEst": outputs[:600],
        "yVal": outputs[600:],
    }
    pd.DataFrame({k: v[:, 0] for k, v in columns.items()}).to_csv(tmp_path / "cascaded-tanks.csv")
    errors = identification.score("tanks", tmp_path).set_index("approach").error
    assert errors.constant == pytest.approx(
        np.mean((outputs[650:] - outputs[:600].mean()) ** 2) ** 0.5
    )
    assert max(errors.ours, errors.linear) < 0.01


def test_every_approach_to_transfer_is_scored_on_every_window(monkeypatch):
    inputs = noise(800)
    target = Recording(inputs, 2 * inputs)
    pair = Pair([Recording(inputs, inputs)], list(consecutive(target, {150: 1}, [target])), 50)
    monkeypatch.setitem(simulated_pairs.PAIRS, "doubled", lambda: pair)
    errors = transfer.score("doubled").set_index("approach").error
    assert errors.reuse == pytest.approx(np.mean(inputs[50:] ** 2) ** 0.5, rel=0.01)
    assert errors.drop("reuse").max() < 0.05


def test_a_forecast_that_is_the_truth_has_the_whole_horizon():
    pair = forecast_transfer.SETS["lorenz_40"]()

    class Oracle:
        def outlooks(self, histories, steps):
            starts = pair.target.test + 1
            assert np.array_equal([each[-1] for each in histories], pair.measured[starts - 1])
            truths = (pair.measured[start : start + steps] for start in starts)
            return [SimpleNamespace(values=each, band=[each, each]) for each in truths]

    found = forecast_transfer.tested(Oracle(), pair)
    assert found == pytest.approx({"horizon": 20, "error": 0, "coverage": 1, "interval": 0}, 1e-3)
    assert pair.windows * max(forecast_transfer.LENGTHS) <= len(pair.target.training)


def test_windows_share_no_label_and_their_lead_has_none():
    rows = column(*range(20))
    windows = consecutive(Recording(rows, rows), {2: 2, 3: 1}, [], lead=1)
    labels = [np.nan_to_num(each.target.outputs[:, 0], nan=-1).tolist() for each in windows]
    assert labels == [[-1, 1, 2], [-1, 3, 4], [-1, 5, 6, 7]]


def test_a_simulated_pair_is_the_same_every_time():
    first, second = (transfer.pair_of("tanks_range", Path()) for _ in range(2))
    assert np.array_equal(first.windows[-1].target, second.windows[-1].target)
    assert first.windows[0].tests[0].inputs.mean() == pytest.approx(1, abs=0.1)  # The source's.
    assert first.windows[0].target.inputs.mean() == pytest.approx(1.7, abs=0.15)


def test_the_catalogue_lists_the_sets_that_can_be_scored_and_sets_a_third_of_the_pairs_aside():
    pairs = measured_pairs.PAIRS | simulated_pairs.PAIRS
    scored = identification.SETS, pairs, series.SETS, forecast_transfer.SETS
    assert list(map(set, catalogue.PARTS.values())) == list(map(set, scored))
    assert len(catalogue.SETS) == sum(map(len, scored))
    assert 3 * sum(entry.set_aside for entry in catalogue.SETS.values()) == len(pairs)
