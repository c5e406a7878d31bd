import numpy as np
import pandas as pd
import pytest

from echoshift import Forecaster, ForecastSettings
from echoshift.esn.tuning import Axis, maximise
from echoshift.forecast.horizon import horizons
from echoshift.models.pod import lifted, pod
from echoshift.papers.lesjak_doan import search
from echoshift.papers.lesjak_doan.protocol import Setup
from echoshift.systems import charney_devore

PROTOCOL = {
    "training": 100,
    "washout": 50,
    "starts": 12,
    "spacing": 2,
    "limit": 10,
    "threshold": 0.4,
}
SMALL = ForecastSettings(size=80, leak=0.85, ridge=1e-5)


@pytest.fixture(scope="module")
def series():
    return charney_devore.simulate(8000, interval=0.5, averaging=2000)


@pytest.fixture(scope="module")
def values(series):
    return series.state.values[0]


def test_training_and_the_closed_loop_follow_the_equations(values):
    """Hybrid B, written out: squared features, and a ridge on the sum."""
    data, washout, ridge = values[:700], 30, 1e-2

    def model(states):
        return 0.9 * states + 0.05 * states**2

    forecaster = Forecaster(ForecastSettings(size=21, ridge=ridge), model, washout=washout).fit(
        data
    )
    reservoir, mean, scale = (
        forecaster.fitted_.network.reservoir,
        data.mean(axis=0),
        data.std(axis=0),
    )

    def features(rows):
        inputs = np.hstack([(model(rows) - mean) / scale, (rows - mean) / scale])
        states = reservoir.drive(inputs)
        states[:, 1::2] **= 2
        return np.hstack([inputs[:, :6], states])

    x, y = features(data[:-1])[washout:], ((data[1:] - mean) / scale)[washout:]
    readout = np.linalg.solve(x.T @ x + ridge * np.eye(27), x.T @ y)
    rows = data[-washout - 1 :]
    for _ in range(5):
        rows = np.vstack([rows, features(rows)[-1] @ readout * scale + mean])
    assert forecaster.predict(data, 5) == pytest.approx(rows[-5:], abs=1e-8)


def test_hybrids_outlast_a_small_plain_network_and_their_own_model(series):
    setup = Setup(series, PROTOCOL | {"starts": 30})

    def mean_horizon(model):
        parts = setup.hybrid_parts(model, 5)
        networks = (setup.train(parts, vars(SMALL), (0, draw)) for draw in range(8))
        return np.mean([setup.test_horizons(network)[0] for network in networks])

    found = {model: mean_horizon(model) for model in ("esn", "hybrid_a", "hybrid_b")}
    alone = setup.score(lambda _: setup.reduced_forecasts(5, setup.test), setup.test)[0].mean()
    assert min(found["hybrid_a"], found["hybrid_b"]) > max(found["esn"], alone)


def test_dropping_the_finished_runs_changes_no_horizon(series):
    setup = Setup(series, PROTOCOL | {"starts": 24, "spacing": 0.5})
    network = setup.train(setup.hybrid_parts("hybrid_b", 5), vars(SMALL), (0, 0))
    every_run = setup.score(lambda _: setup.forecasts(network, setup.test), setup.test)[0]
    assert len(set(every_run)) > 12
    assert setup.test_horizons(network)[0].tolist() == every_run.tolist()


def test_training_test_and_validation_share_no_row(series):
    setup = Setup(series, PROTOCOL)
    assert setup.test[0] - 50 >= len(setup.training)
    assert setup.validation[0] - 50 > setup.test[-1] + setup.rows(10)
    with pytest.raises(ValueError, match="too short: give it a duration of at least"):
        Setup(series, PROTOCOL | {"training": 1000})


def test_a_horizon_ends_at_the_first_crossing_or_blow_up_or_is_censored():
    errors = np.array([[0.1, 0.1, 0.1], [0.5, 0.4, np.nan], [0.1, 0.1, 0.1], [0.9, 0.1, 0.1]])
    steps, censored = horizons(
        lambda _: iter(errors[..., None]), np.zeros((9, 1)), np.arange(3), 0.4, limit=4
    )
    assert (steps.tolist(), censored.tolist()) == ([2, 4, 2], [False, True, False])


def test_a_batch_equals_its_runs_and_one_that_blows_up_harms_no_other(values):
    system = charney_devore.dynamics()
    forecaster = Forecaster(SMALL, system).fit(values[:3000])
    histories = np.array([values[4000:4101], values[5000:5101], 1e3 * values[6000:6101]])
    batch = forecaster.predict(histories, 30)
    assert batch[1] == pytest.approx(forecaster.predict(histories[1], 30), abs=1e-9)
    assert batch[0] == pytest.approx(values[4101:4131], abs=1e-3)
    assert np.isnan(batch[2]).all()


def test_transfer_beats_scratch_and_reuse_on_a_neighbour(values):
    target = charney_devore.dynamics(gamma=0.19).trajectories(values[-1:], 4000)[1000:, 0]
    basis = pod(values, 5)[0]
    source = Forecaster(
        ForecastSettings(size=200), lifted(charney_devore.dynamics().galerkin(basis), basis)
    )
    source.fit(values)
    starts = np.arange(600, 2800, 100)

    def error(mu):
        forecasts = source.adapt(target[:300], mu).predict([target[: s + 1] for s in starts], 60)
        residuals = np.linalg.norm(forecasts[:, -1] - target[starts + 60], axis=1)
        return np.median(np.nan_to_num(residuals, nan=np.inf))

    assert error(None) < min(error(0), error(np.inf))


@pytest.mark.parametrize("kind", ["plain", "hybrid_a", "hybrid_b"])
def test_a_loaded_forecaster_predicts_and_adapts_identically(values, tmp_path, kind):
    basis = pod(values, 5)[0]
    reduced = charney_devore.dynamics().galerkin(basis)
    model = {"plain": None, "hybrid_a": reduced, "hybrid_b": lifted(reduced, basis)}[kind]
    frame = pd.DataFrame(values[:2500], columns=list("abcdef"))
    saved = Forecaster(SMALL, model, basis if kind == "hybrid_a" else None).fit(frame[:2000])
    saved.adapt(frame[2000:2300], mu=1e-4).save(tmp_path / "model.nc")
    loaded = Forecaster.load(tmp_path / "model.nc", model)
    assert np.array_equal(loaded.predict(frame[list("fedcba")], 20), saved.predict(frame, 20))
    assert np.array_equal(
        *(each.adapt(frame[2200:]).predict(frame, 20) for each in (loaded, saved))
    )
    with pytest.raises(ValueError, match="model"):
        Forecaster.load(tmp_path / "model.nc", lambda states: states)


def test_a_history_with_a_gap_is_refused(values):
    frame = pd.DataFrame(values[:1000])
    forecaster = Forecaster(SMALL).fit(frame)
    with pytest.raises(ValueError, match="without a gap"):
        forecaster.predict(frame.drop(index=range(950, 955)), 5)


def test_the_search_sweeps_in_order_and_then_shrinks_its_step():
    tried = []

    def score(point):
        tried.append((point["a"], point["b"]))
        return -((point["a"] - 2.1) ** 2) - np.log10(point["b"] / 10) ** 2

    axes = [Axis("a", (1, 2, 3), step=0.5), Axis("b", (1, 100), step=10, logarithmic=True)]
    assert maximise(score, {"a": 0, "b": 1}, axes, steps=3) == {"a": 2.125, "b": 10}
    assert tried[:5] == [(0, 1), (1, 1), (2, 1), (3, 1), (2, 100)]
    assert [a for a, _ in tried[5:11]] == [2.5, 1.5, 2.25, 1.75, 2.125, 1.875]
    assert len(set(tried)) == len(tried)


def test_an_interrupted_search_resumes(series, tmp_path, monkeypatch):
    protocol = PROTOCOL | {"training": 10, "starts": 3, "limit": 2}
    train, calls = Setup.train, []

    def run(journal, stop_after=None):
        def counted(*arguments):
            if len(calls) == stop_after:
                raise KeyboardInterrupt
            calls.append(1)
            return train(*arguments)

        calls.clear()
        monkeypatch.setattr(Setup, "train", counted)
        return search.search(
            series, protocol, "esn", 0, {}, "paper", 20, 1, 0, 1, str(tmp_path / journal)
        )

    whole, needed = run("whole.json"), len(calls)
    with pytest.raises(KeyboardInterrupt):
        run("broken.json", stop_after=10)
    assert run("broken.json").equals(whole)
    assert len(calls) == needed - 10
