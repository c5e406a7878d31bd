"""Streams, updates, and scikit-learn's conventions."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from echoshift import TransferESN, progress

SMALL = {"members": 2, "size": 30}


@pytest.fixture(scope="module")
def source(lorenz_frames):
    return TransferESN(**SMALL).fit(lorenz_frames[0].x, lorenz_frames[0].z)


@pytest.fixture(scope="module")
def model(source, lorenz_frames):
    return source.adapt(lorenz_frames[1].x, lorenz_frames[1].z)


def batch(model, inputs):
    return np.transpose([model.predict(inputs), *model.predict_band(inputs)])


@given(st.integers(0, 3000), st.sampled_from([0.001, 1, 1.3]))
def test_a_stream_equals_the_batch(model, lorenz_frames, start, factor):
    inputs, stream = factor * lorenz_frames[2].x.values[start : start + 600], model.stream()
    rows = [(*stream.step(value), stream.extrapolated) for value in inputs]
    expected = np.column_stack([batch(model, inputs), model.extrapolated(inputs)])
    assert np.isfinite(expected[-1]).all()
    np.testing.assert_allclose(rows, expected, rtol=1e-12)


def test_a_stream_bridges_a_short_dropout_and_restarts_after_a_long_one(model, lorenz_frames):
    clean, stream = lorenz_frames[2].x.values[:1200], model.stream()
    inputs = clean.copy()
    inputs[[400, 450, 500]], inputs[600:610] = (np.nan, -9999, 1e20), np.nan
    found = np.array([stream.step(value)[0] for value in inputs])
    bridged = np.setdiff1d(np.arange(400, 600), [400, 450, 500])
    assert abs(found - model.predict(clean))[bridged].max() < 0.05
    assert np.isfinite(found[400:603]).all()
    np.testing.assert_array_equal(found[610:], model.predict(clean[610:]))


def test_a_stream_takes_rows_by_name_and_gives_every_output(lorenz_frames):
    frame = lorenz_frames[0][:8.0].assign(w=lambda each: each.x * each.y)
    model = TransferESN(**SMALL).fit(frame[["x", "y"]], frame[["z", "w"]])
    by_name, in_order = model.stream(), model.stream()
    for _, row in frame[["y", "z", "x"]][:5.0].iterrows():
        found = by_name.step(row), in_order.step([row.x, row.y])
    assert np.array_equal(*found)
    assert found[0][0] == pytest.approx(model.predict(frame[:5.0]).values[-1])
    with pytest.raises(ValueError, match="must hold x, y"):
        in_order.step(1.0)


def test_an_update_is_an_adaptation_to_all_labels_so_far(source, model, lorenz_frames, tmp_path):
    _, target, rest = lorenz_frames
    model.save(tmp_path / "model.nc")
    more, before = rest[:6.0], model.predict(rest.x)
    later = TransferESN.load(tmp_path / "model.nc").update(more.x, more.z)
    both = source.adapt([target.x, more.x], [target.z, more.z])
    assert later.predict(rest.x).equals(both.predict(rest.x))
    assert later.validation_["z"].rows > model.validation_["z"].rows
    assert model.predict(rest.x).equals(before)


def test_rows_that_continue_the_target_need_no_new_warm_up(source, model, lorenz_frames):
    _, target, rest = lorenz_frames
    early, late = target.iloc[:-30], target.iloc[-30:]
    start = source.adapt(early.x, early.z)
    assert start.update(late.x, late.z).predict(rest.x).equals(model.predict(rest.x))
    with pytest.raises(ValueError, match="no new label lies past the warm-up"):
        start.update(late.x.values[:9], late.z.values[:9])


def test_scikit_learn_can_clone_pickle_and_search(model, lorenz_frames):
    X, y = lorenz_frames[0][["x"]], lorenz_frames[0].z
    assert is_regressor(model)
    assert pickle.loads(pickle.dumps(model)).predict(X).equals(model.predict(X))
    with pytest.raises(NotFittedError):
        clone(model).predict(X)
    pipeline = make_pipeline(StandardScaler(), TransferESN(members=1))
    search = GridSearchCV(pipeline, {"transferesn__size": [2, 30]}, cv=TimeSeriesSplit(2)).fit(X, y)
    assert (search.best_params_, search.best_score_ > 0.99) == ({"transferesn__size": 30}, True)
    rough = TransferESN(**SMALL, predict_warm_up=True)
    assert cross_val_score(rough, X, y, scoring="r2", cv=TimeSeriesSplit(2)).min() > 0.5


def test_the_number_of_threads_changes_no_bit(source, lorenz_frames, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    x, z = lorenz_frames[0].x, lorenz_frames[0].z
    assert clone(source).fit(x, z).predict(x).equals(source.predict(x))


def test_a_long_fit_tells_the_time_left(lorenz_frames, monkeypatch, caplog):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    with caplog.at_level("INFO", "echoshift.progress"):
        TransferESN(**SMALL).fit(lorenz_frames[1].x, lorenz_frames[1].z)
    assert "fitting z, 100%, 00:00 left" in caplog.messages


def test_a_missing_input_widens_the_band_and_leaves_no_blank(model, lorenz_frames):
    (x, z), stream = lorenz_frames[2][["x", "z"]].values[:404].T, model.stream()
    _, low, high = [stream.step(value) for value in x[:401]][-1]
    for truth in z[401:]:
        _, wide_low, wide_high = stream.step(np.nan)
        assert wide_low < truth < wide_high
        assert wide_high - wide_low > high - low
        assert stream.extrapolated


def test_a_stream_goes_on_after_a_pickle_and_after_an_update_by_one_sample(source, lorenz_frames):
    _, target, rest = lorenz_frames
    model = source.adapt(target.x.iloc[:-1], target.z.iloc[:-1])
    later, stream = model.update(target.x.iloc[-1:], target.z.iloc[-1:]), model.stream()
    assert later.validation_["z"].rows >= model.validation_["z"].rows
    x, z = rest.x.values, rest.z.values
    for value in x[:400]:
        stream.step(value)
    taken_over, copied = later.stream(after=stream), pickle.loads(pickle.dumps(stream))
    assert copied.step(x[400]) == stream.step(x[400])
    assert taken_over.step(x[400])[0] == pytest.approx(z[400], abs=0.1)
    assert np.isfinite(later.stream().step(x[400])).all()
