import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from echoshift.esn.storage import unpack
from echoshift.papers.inubushi_goto import reservoirs, transfer
from echoshift.papers.inubushi_goto.flow_statistics import QUANTITIES, check_live, mean_and_error
from echoshift.papers.inubushi_goto.spans import split
from echoshift.papers.inubushi_goto.sweep import aggregate
from echoshift.systems import lorenz

MU = {"lowest": 1e-8, "highest": 1, "per_decade": 1}


@given(
    *(st.integers(low, high) for low, high in [(1, 4), (5, 60), (0, 9), (1, 70), (1, 12), (0, 8)])
)
def test_spans_never_overlap_cross_members_or_touch_a_washout(
    members, rows, washout, length, window, samples
):
    try:
        windows, rest = split(members, rows, 1, washout, length, window, samples)
    except ValueError:
        usable = max(rows - washout, 0)
        assert members * (usable // window) * window < samples * window + length
        return
    used = [(member, row) for member, start, stop in windows + rest for row in range(start, stop)]
    assert len(set(used)) == len(used) == samples * window + length
    assert all(member < members and washout <= row < rows for member, row in used)
    assert [stop - start for _, start, stop in windows] == [window] * samples


@pytest.fixture(scope="module")
def stages():
    source, target = lorenz.simulate(30, members=2), lorenz.simulate(12, rho=32, members=3)
    drawn = reservoirs.draw(12, 0.95, 0.2, 0.01, seed=0, realizations=2)
    readout = transfer.train_source(source, drawn, "x", "z", washout=2, length=56)
    test = transfer.reduce_test(
        target, drawn, "x", "z", washout=2, window=4, samples=3, test_length=15
    )
    return source, target, drawn, readout, test


def test_the_sweep_is_the_papers_procedure_written_out(stages):
    source, target, drawn, readout, test = stages
    batches = [
        transfer.transfer_batch(target, drawn, readout, test, first, 2, MU) for first in (0, 2)
    ]
    sweep, reservoir = aggregate(batches, readout, test), unpack(drawn)[0]

    def rows(series, member, start, stop):
        x, z = (((v - v.mean()) / v.std()).values[member] for v in (series.x, series.z))
        return np.column_stack([reservoir.drive(x[:, None]), z])[start:stop]

    learnt = np.vstack([rows(source, 0, 200, 3001), rows(source, 1, 200, 2999)])
    prior = np.linalg.lstsq(learnt[:, :-1], learnt[:, -1])[0]
    held_out = np.vstack([rows(target, 1, 600, 1201), rows(target, 2, 200, 1099)])
    for sample, span in enumerate([(0, 200, 600), (0, 600, 1000), (1, 200, 600)]):
        r, v = rows(target, *span)[:, :-1], rows(target, *span)[:, -1]
        pull = r.T @ (v - r @ prior) / 400
        readouts = {0: np.linalg.lstsq(r, v)[0], np.inf: prior}
        readouts[1e-4] = prior + np.linalg.solve(r.T @ r / 400 + 1e-4 * np.eye(12), pull)
        for mu, weights in readouts.items():
            expected = np.mean((held_out[:, :-1] @ weights - held_out[:, -1]) ** 2)
            assert sweep.mse.sel(sample=sample, mu=mu).item() == pytest.approx(expected, rel=1e-6)
    assert np.array_equal(sweep["median"], np.median(sweep.mse, axis=0))
    assert sweep.upper_quartile.values == pytest.approx(np.quantile(sweep.mse, 0.75, axis=0))


def test_the_batch_size_changes_no_bit(stages):
    _, target, drawn, readout, test = stages
    whole, last = (
        transfer.transfer_batch(target, drawn, readout, test, first, 3, MU) for first in (0, 2)
    )
    assert whole.isel(sample=[2]).equals(last)


def test_a_system_at_rest_is_refused(stages):
    with pytest.raises(ValueError, match="x is constant"):
        transfer.train_source(lorenz.simulate(30, rho=5), stages[2], "x", "z", 2, 20)


def noise(duration, seed, mean=1.0):
    time = np.arange(0, duration, 0.2)
    values = mean + 0.1 * np.random.default_rng(seed).normal(size=(1, len(time)))
    return xr.Dataset(dict.fromkeys(QUANTITIES, (("member", "time"), values)), {"time": time})


def test_the_standard_error_of_white_noise():
    assert mean_and_error(noise(8000, 0).energy)[1] == pytest.approx(0.1 / 200, rel=0.15)


def test_the_live_check_passes_the_same_flow_and_fails_another():
    assert abs(check_live(noise(300, 1), noise(3000, 0)).score).max() < 3
    with pytest.raises(ValueError, match="standard errors away"):
        check_live(noise(300, 1, mean=1.02), noise(3000, 0))
