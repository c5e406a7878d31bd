"""Long memory, idle inputs, extrapolation and regimes, with default settings."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from echoshift import TransferESN


def noise(rows, size=1.0, seed=0):
    return size * np.random.default_rng(seed).standard_normal(rows)


def smooth(rows, seed=0):
    return lfilter([0.1], [1, -0.9], noise(rows, seed=seed)) / 0.23


def first(values, rows=50):
    return np.where(np.arange(len(values)) < rows, values, np.nan)


def rmse(found, truth):
    return np.sqrt(np.nanmean((found - truth) ** 2))


def covered(band, truth):
    low, high = band
    return ((low <= truth) & (truth <= high))[np.isfinite(low)]


@pytest.fixture(scope="module")
def slow():
    u = np.repeat(noise(80), 200)
    y = lfilter([1 / 1500], [1, 1 / 1500 - 1], u) + noise(len(u), 0.001, 1)
    return TransferESN().fit(u[8000:12000], y[8000:12000]), u[12000:], y[12000:]


def test_a_slow_system_is_exact_once_its_state_is_known_and_covered_until_then(slow):
    model, u, y = slow
    assert rmse(model.predict(u, measured=first(y)), y) < 0.005
    assert covered(model.predict_band(u), y).mean() > 0.8
    assert np.median(np.diff(model.predict_band(u, measured=first(y)), axis=0)) < 0.01


def test_a_measurement_counts_from_its_own_row_on(slow):
    model, u, y = slow
    late = np.where(np.arange(len(y)) == 1000, y, np.nan)
    found = model.predict(u, measured=late)
    np.testing.assert_array_equal(found[:1000], model.predict(u)[:1000])
    assert rmse(found[1000:], y[1000:]) < 0.005
    timed = pd.Series(u, np.arange(len(u)) / 2.0)
    sample = pd.Series([y[1000], -9999], [499.75, 700])
    np.testing.assert_allclose(model.predict(timed, measured=sample), found)


def test_a_stream_with_samples_equals_the_batch_also_across_a_save(slow, tmp_path):
    model, u, y = slow
    samples, stream, rows = np.where(np.arange(900) % 50 == 7, y[:900], np.nan), model.stream(), []
    for row, (value, sample) in enumerate(zip(u[:900], samples, strict=True)):
        if row == 430:
            stream.save(tmp_path / "stream.nc")
            stream = model.stream(after=tmp_path / "stream.nc")
        rows.append(stream.step(value, measured=None if row % 2 == 0 else sample))
    batch = model.predict(u[:900], samples), *model.predict_band(u[:900], samples)
    np.testing.assert_allclose(rows, np.transpose(batch), rtol=1e-10)


def test_the_command_reads_outputs_only_when_told_to(slow, command):
    _, u, y = slow
    table = pd.DataFrame({"u": u, "y": y})
    table.to_csv("source.csv", index=False)
    table.assign(y=first(y))[:900].to_csv("new.csv", index=False)
    table[["u"]][:900].to_csv("blind.csv", index=False)
    report = command("fit --source source.csv --test source.csv --input u --output y --model m.nc")
    assert "depends on where it starts" in report.output
    for line in (
        "new.csv --out a.csv",
        "blind.csv --out b.csv",
        "new.csv --out c.csv --measured y",
    ):
        assert command(f"predict m.nc {line}").exit_code == 0
    unasked, blind, asked = (pd.read_csv(f"{name}.csv").y for name in "abc")
    assert unasked.equals(blind)
    assert rmse(asked, y[:900]) < 0.005
    assert "is no output" in command("predict m.nc new.csv --out d.csv --measured u").stderr
    python = TransferESN().fit(table.u, table.y).predict(table.u[:900], measured=first(y[:900]))
    assert asked.values == pytest.approx(python.values, abs=1e-8)


def test_an_integrator_is_exact_given_its_first_outputs_and_the_report_says_so():
    u, v = smooth(4000), smooth(4000, 1)
    model, y = TransferESN().fit(u, 0.01 * u.cumsum()), 5 + 0.01 * v.cumsum()
    assert rmse(model.predict(v, measured=first(y, 3)), y) < 1e-6
    assert "depends on where it starts" in model.report()


@pytest.mark.parametrize("delay", [100, 512])
def test_a_dead_time_is_found(delay):
    x = smooth(8000 + delay, 100)
    u, y = x[delay:], x[:-delay] + noise(8000, 0.01, 1)
    model = TransferESN().fit(u[:4000], y[:4000])
    assert rmse(model.predict(u[4000:]), y[4000:]) < 0.0105
    assert model.washout_ < delay + 50
    assert "for a dead time" in model.report()


def test_idle_inputs_do_no_harm_and_the_report_ranks_the_inputs():
    def plant(seed):
        table = pd.DataFrame({name: smooth(1000, seed + k) for k, name in enumerate("abcdefg")})
        level = lfilter([0.1], [1, -0.9], np.tanh(2 * table.c) + 0.3 * table.e**2)
        return table, level + noise(1000, 0.02, seed + 9)

    (X, y), test = plant(0), plant(20)
    needed, every = (TransferESN().fit(inputs, y) for inputs in (X[["c", "e"]], X))
    assert rmse(every.predict(test[0]), test[1]) < 1.1 * rmse(needed.predict(test[0]), test[1])
    assert np.argsort(every.validation_["y0"].influences)[-2:].tolist() == [4, 2]
    assert "grows without each: c " in every.report()


def test_a_setpoint_may_be_held_for_longer_than_it_was():
    random = np.random.default_rng(0)
    u, v = np.repeat(random.uniform(0, 1, 80), 50), np.repeat(random.uniform(0.1, 0.9, 20), 200)
    model = TransferESN().fit(u, lfilter([0.2], [1, -1.8, 0.9], u) + noise(4000, 0.01))
    assert not model.extrapolated(v).any()
    assert np.nanmean(np.diff(model.predict_band(v), axis=0)) == pytest.approx(0.035, rel=0.15)


def test_the_band_follows_a_loud_regime():
    (u, y), (v, truth) = (
        (x := smooth(4000, s), x + noise(4000, seed=s + 2) * (0.02 + 0.5 * (x > 1))) for s in (0, 1)
    )
    model = TransferESN().fit(u, y)
    inside, loud = covered(model.predict_band(v), truth), v[model.washout_ :] > 1
    assert min(inside[loud].mean(), inside[~loud].mean()) > 0.8


def test_outputs_share_one_state():
    """The second output is too noisy to show the resonance by itself."""
    u, v = noise(3000), noise(3000, seed=1)
    y, truth = (np.outer(lfilter([0.1], [1, -1.8, 0.97], each), [1, -2]) for each in (u, v))
    model = TransferESN().fit(u, y + noise((3000, 2), seed=2) * [0.01, 5])
    assert rmse(model.predict(v)[:, 1], truth[:, 1]) < 0.3


def duffing(rows, size, seed):
    u, y, x, v = lfilter([0.2], [1, -0.9], noise(rows, size, seed)), np.zeros(rows), 0, 0
    for row in range(rows):
        for _ in range(10):
            v += 0.03 * (u[row] - 0.3 * v - x - x**3)
            x += 0.03 * v
        y[row] = x
    return u, y + noise(rows, 1e-3, seed + 1)


def test_labels_at_a_larger_amplitude_do_not_undo_what_the_source_knew():
    source, (u, y) = TransferESN().fit(*duffing(12_000, 0.5, 0)), duffing(500, 2.5, 12)
    y[:200] = np.nan
    inputs, truth = duffing(6000, 0.5, 50)
    adapted, reused = (each.predict(inputs)[300:] for each in (source.adapt(u, y), source))
    assert rmse(adapted, truth[300:]) ** 2 < 1.2 * rmse(reused, truth[300:]) ** 2


@pytest.mark.parametrize("seed", range(4))
def test_a_wandering_disturbance_is_not_learnt_as_an_integrator(seed):
    u = smooth(300, seed)
    wander = lfilter([0.1], [1, -0.98], noise(300, seed=seed + 10))
    later = smooth(8000, seed + 20) + 1
    assert rmse(TransferESN().fit(u, u + wander).predict(later), later) < 2


def test_a_delayed_echo_does_not_hide_a_prompt_nonlinear_response():
    u = noise(4040)
    y = u[40:] ** 2 + 0.5 * u[:-40]
    model = TransferESN().fit(u[40:3040], y[:3000])
    assert rmse(model.predict(u[3040:]), y[3000:]) < 0.7  # Without the prompt part, it is √2.


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda u: u + 3, "is out of range,"),
        (lambda u: 0 * u, "is stuck,"),
        (lambda u: u / 2 + noise(len(u), 0.05), "is noisier than it was,"),
    ],
)
def test_a_message_says_why_an_input_is_flagged(fault, cause, caplog):
    u = np.sin(np.arange(400) / 9)
    assert TransferESN().fit(u, 2 * u).extrapolated(fault(u)).any()
    assert cause in caplog.text
