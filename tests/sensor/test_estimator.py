from copy import copy

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from echoshift import TransferESN
from echoshift.esn.segments import Segment
from echoshift.families import RESERVOIR
from echoshift.learning.family import Pull
from echoshift.sensor.report import verdict
from echoshift.sensor.runner import Runner
from echoshift.systems import lorenz
from echoshift.tasks.free_runs import FreeRuns

SMALL = {"members": 3, "size": 50}


@pytest.fixture(scope="module")
def fitted(lorenz_frames):
    return TransferESN(**SMALL).fit(lorenz_frames[0].x, lorenz_frames[0].z)


@pytest.fixture(scope="module")
def adapted(fitted, lorenz_frames):
    return fitted.adapt(lorenz_frames[1].x, lorenz_frames[1].z)


def test_with_noise_transfer_beats_both_ends_and_its_band_covers(lorenz_frames):
    random = np.random.default_rng(0)
    source, target, rest = (each + random.normal(0, 0.02, each.shape) for each in lorenz_frames)
    fitted, target = TransferESN(**SMALL).fit(source.x, source.z), target[:6.0]
    models = [fitted.set_params(mu=mu).adapt(target.x, target.z) for mu in (None, 0, np.inf)]
    transfer, *ends = (1 - model.score(rest.x, rest.z) for model in models)
    assert transfer < min(ends)
    low, high = models[0].predict_band(rest.x)
    assert 0.75 < rest.z.between(low, high)[low.notna()].mean() < 0.99


def test_a_fixed_rate_is_equation_three():
    """A mean over the samples, and a pull toward the source's readout."""
    random = np.random.default_rng(0)
    u = lfilter([1], [1, -0.8], random.normal(size=3000))
    y = np.abs(lfilter([0.2], [1, -0.8], u))
    source = TransferESN(members=2, size=30).fit(u, y).sensor_.sources[0]
    prior, view = source.learnt.families["reservoir"].models[1], source.task.view
    target = FreeRuns.of([Segment.on_grid(u[:400, None], 2 * y[:400, None])], view, 100, 30, 2, 0)
    (found,) = RESERVOIR.correct(prior, target, Pull(np.array([1e-4])))
    inputs, labels, _ = target.segments[0]
    r = np.column_stack([prior.features.reservoir.drive(inputs), inputs, np.ones(400)])
    r, v = (each[min(prior.memory, 100) :] for each in (r, labels))
    change = np.linalg.solve(r.T @ r + 1e-4 * len(r) * np.eye(32), r.T @ (v - r @ prior.readout))
    assert found.whole.models[0].readout == pytest.approx(prior.readout + change, abs=1e-6)


def test_the_fixed_rates_run_from_the_target_to_the_source(fitted, lorenz_frames):
    _, target, rest = lorenz_frames
    small, large, infinite = (
        copy(fitted).set_params(mu=mu).adapt(target.x, target.z) for mu in (1e-10, 1e9, np.inf)
    )
    assert small.score(rest.x, rest.z) > 0.995 > fitted.score(rest.x, rest.z)
    assert infinite.predict(rest.x).equals(fitted.predict(rest.x))
    assert abs(large.predict(rest.x) - fitted.predict(rest.x)).max() < 0.01 * rest.z.std()


def test_a_target_in_other_units_is_served(fitted, lorenz_frames):
    _, target, rest = lorenz_frames
    model = fitted.adapt(1e3 * target.x + 5e4, 1e-4 * target.z - 7)
    assert model.score(1e3 * rest.x + 5e4, 1e-4 * rest.z - 7) > 0.995


def test_a_slow_output_of_a_fast_input_is_served():
    noise = np.random.default_rng(0).normal(size=16_000)
    level = 300 + lfilter([1], [1, -0.99], noise)
    model = TransferESN(**SMALL).fit(noise[:12_000], level[:12_000])
    assert model.score(noise[12_000:], level[12_000:]) > 0.98


def test_an_unrelated_source_does_no_harm_and_is_reported(fitted, lorenz_frames):
    _, target, rest = lorenz_frames
    model = fitted.adapt(target.x, target.x.shift(5).rename("z"))
    assert model.score(rest.x, rest.x.shift(5).rename("z")) > 0.999
    assert "does not help" in verdict(model.validation_["z"])


def test_one_source_serves_many_targets(fitted, adapted, lorenz_frames):
    _, target, rest = lorenz_frames
    before, reused = adapted.predict(rest.x), fitted.predict(rest.x)
    fitted.adapt(rest.x, -rest.z)
    assert fitted.predict(rest.x).equals(reused)
    assert adapted.predict(rest.x).equals(before)
    assert fitted.adapt(target.x, target.z).predict(rest.x).equals(before)


def test_a_refit_forgets_everything(lorenz_frames):
    source, target, _ = (each[:4.0] for each in lorenz_frames)
    used = TransferESN(members=1, size=10).fit(target.y, target.x).adapt(target.y, -target.x)
    fresh = TransferESN(**used.get_params())
    assert (
        used.fit(source.x, source.z)
        .predict(target.x)
        .equals(fresh.fit(source.x, source.z).predict(target.x))
    )
    assert list(used.validation_["z"].errors) == ["model", "linear"]


def test_results_have_the_form_of_the_input(adapted, lorenz_frames):
    x = lorenz_frames[2].x[:6.0]
    expected = adapted.predict(x.values)
    assert expected.shape == x.shape
    assert np.isnan(expected).sum() == adapted.washout_
    assert adapted.predict(x).equals(pd.Series(expected, x.index))
    assert adapted.predict(lorenz_frames[2][:6.0]).equals(pd.Series(expected, x.index))
    assert adapted.predict(x.to_xarray()).to_series().equals(pd.Series(expected, x.index))
    twice = xr.concat([x.to_xarray()] * 2, "member").T
    for several in (
        adapted.predict([x.values] * 2),
        adapted.predict(twice).values,
        adapted.predict(twice.T.values[..., None]),
    ):
        np.testing.assert_array_equal(several, [expected] * 2)


def test_several_inputs_and_outputs_with_their_own_gaps(lorenz_frames):
    source, target, rest = (frame.assign(w=frame.x * frame.y) for frame in lorenz_frames)
    source.loc[source.index[1::2], "w"] = np.nan
    halves = [source[:30.0], source[30.5:]]
    model = TransferESN(**SMALL).fit(
        [h[["x", "y"]] for h in halves], [h[["z", "w"]] for h in halves]
    )
    reused = model.score(rest, rest)
    model = model.adapt(target[["y", "x"]], target[["w", "z"]][3.0:])
    assert list(model.predict(rest)) == ["z", "w"]
    assert model.score(rest, rest) > max(reused, 0.9)


@pytest.mark.parametrize("harm", ["dropped", "missing", "restarted"])
def test_a_break_starts_the_reservoir_again_and_says_so(adapted, lorenz_frames, caplog, harm):
    x = lorenz_frames[2].x
    after = x.iloc[900 if harm == "restarted" else 1010 :]
    between = [x.iloc[1001:1010] * np.nan] if harm == "missing" else []
    found = adapted.predict(pd.concat([x.iloc[:1001], *between, after]))
    assert found.iloc[-len(after) :].equals(adapted.predict(after))
    assert "split" in caplog.text


def test_unlabelled_rows_drive_but_are_not_learnt_from(fitted, lorenz_frames):
    target = lorenz_frames[1]
    model = fitted.adapt(target.x, target.z.where(target.index >= 6))
    assert model.validation_["z"].rows == 301


@given(st.lists(st.integers(0, 700), max_size=5), st.sets(st.integers(0, 699), max_size=3))
def test_chunks_change_nothing(adapted, lorenz_frames, cuts, holes):
    inputs = lorenz_frames[2][["x"]].values[:700].copy()
    inputs[list(holes)] = np.nan
    runner, whole = (Runner(adapted.sensor_.ensembles, 20) for _ in range(2))
    parts = [runner.run(inputs[rows]) for rows in np.split(np.arange(700), sorted(cuts))]
    np.testing.assert_array_equal(np.concatenate(parts, axis=1), whole.run(inputs))


def test_similarity_falls_with_distance(fitted, lorenz_frames):
    source, _, rest = lorenz_frames
    noisy = rest.x + np.random.default_rng(0).normal(size=len(rest))
    found = [
        fitted.adapt(x, z).similarity_
        for x, z in [(source.x, source.z), (rest.x, rest.z), (noisy, rest.z)]
    ]
    assert found[0] > 0.9
    assert found[0] > found[1] > found[2]


def test_a_loaded_model_is_the_saved_one(adapted, lorenz_frames, tmp_path):
    rest = lorenz_frames[2]
    adapted.save(tmp_path / "model.nc")
    loaded = TransferESN.load(tmp_path / "model.nc")
    assert loaded.predict(rest.x).equals(adapted.predict(rest.x))
    assert loaded.predict_band(rest.x)[1].equals(adapted.predict_band(rest.x)[1])
    assert (loaded.get_params(), loaded.validation_["z"].errors) == (
        adapted.get_params(),
        adapted.validation_["z"].errors,
    )


def test_mistakes_are_named(fitted, lorenz_frames):
    target = lorenz_frames[1]
    mistakes = {
        "Invalid parameter 'member'": lambda: TransferESN().set_params(member=3),
        "not fitted": lambda: TransferESN().predict(target.x),
        "sampled every 0.05": lambda: fitted.predict(target.x.iloc[::5]),
        "X has 901 rows, but y has 900": lambda: fitted.adapt(target.x.values, target.z.values[1:]),
        "has 3 features, but TransferESN is expecting 1": lambda: fitted.predict(target.values),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(ValueError, match=message):
            mistake()


def test_labels_from_one_wing_only_do_not_make_the_other_wild(lorenz_frames):
    """Cross-validation alone would pick a readout that errs by several times the variance."""
    source, _, rest = lorenz_frames
    corner = lorenz.simulate(9, rho=34, seed=2).isel(member=0, drop=True).to_dataframe()
    assert corner.x[2.5:].min() > -1
    model = TransferESN().fit(source.x, source.z).adapt(corner.x, corner.z[2.5:])
    assert model.score(rest.x, rest.z) > 0.5
    low, high = model.predict_band(rest.x)
    assert rest.z.between(low, high)[low.notna()].mean() > 0.6


def test_labels_from_one_season_do_not_spoil_the_others():
    """The source is right. Within the summer, noise hides most of the slope that the year shows."""
    random = np.random.default_rng(0)

    def year():
        season = 20 * np.sin(np.arange(6000) * 2 * np.pi / 6000)
        wobble, noise = (lfilter([1], [1, -0.95], random.normal(size=6000)) for _ in range(2))
        return season + wobble, season + noise

    source, (x, y), summer = TransferESN(**SMALL).fit(*year()), year(), slice(1300, 1700)
    reused = 1 - source.score(x, y)
    assert 1 - source.adapt(x[summer], y[summer]).score(x, y) < 1.5 * reused


def test_a_passing_offset_is_not_learnt_but_a_sensors_offset_is():
    """The output has a slow part that no input foretells, in the source as in the target."""
    x = lfilter([1], [1, -0.8], np.random.default_rng(0).normal(size=8000))
    y = (
        x
        + np.sin(np.arange(8000) * 2 * np.pi / 4000)
        + 0.2 * np.random.default_rng(1).normal(size=8000)
    )
    source, crest = TransferESN(**SMALL).fit(x, y), slice(800, 1200)
    model = source.adapt(x[crest], y[crest])
    assert np.nanmean(model.predict(x) - source.predict(x)) < 0.5  # The crest's offset is 1.
    assert "Transfer helps" not in model.report()
    assert source.adapt(x[crest], y[crest] + 20).score(x, y + 20) > 0
