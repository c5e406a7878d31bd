import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from echoshift import Reservoir
from echoshift.esn import random_reservoirs
from echoshift.esn.random_reservoirs import (
    ReservoirSettings,
    gaussian_reservoir,
    sparse_reservoir,
)


@given(st.integers(1, 23), st.integers(1, 4), st.floats(0.05, 1), st.booleans())
def test_every_way_to_run_follows_the_equation(size, width, leak, dense):
    drawn = sparse_reservoir(ReservoirSettings(size, leak=leak, bias_scale=0.3), width, (size,))
    weights = drawn.recurrent.toarray()
    reservoir = Reservoir(weights, drawn.input_weights, drawn.bias, leak) if dense else drawn
    inputs = np.random.default_rng(0).normal(size=(12, width))
    state, batch, expected = np.zeros(size), np.zeros((size, 3)), []
    for row in inputs:
        state = (1 - leak) * state + leak * np.tanh(
            weights @ state + drawn.input_weights @ row + drawn.bias
        )
        batch = reservoir.step(batch, np.tile(row[:, None], 3))
        expected.append(state)
    assert reservoir.drive(inputs) == pytest.approx(np.array(expected), abs=1e-13)
    assert batch[:, 2] == pytest.approx(state, abs=1e-13)


def test_tanh_is_right_to_a_few_units_in_the_last_place():
    x = np.concatenate([np.linspace(-30, 30, 200_001), np.logspace(-300, 300, 601)])
    found = Reservoir(np.zeros((1, 1)), np.ones((1, 1)), np.zeros(1)).drive(x[:, None])[:, 0]
    assert (abs(found - np.tanh(x)) <= 8 * np.spacing(abs(np.tanh(x)))).all()


@given(st.integers(0, 3000))
def test_streaming_changes_no_bit_and_keeps_no_state(skip):
    reservoir = sparse_reservoir(ReservoirSettings(300), 1, (0,))
    inputs = np.random.default_rng(0).normal(size=(2500, 1))
    whole, covered = reservoir.drive(inputs), []
    for rows, states in reservoir.stream(inputs, skip):
        assert np.array_equal(states, whole[rows])
        covered += range(rows.start, rows.stop)
    assert covered == list(range(skip, 2500))


def test_the_papers_gain_multiplies_the_whole_argument():
    plain, scaled = (
        gaussian_reservoir(np.random.default_rng(0), 400, g, 0.2, 0.01) for g in (1, 0.5)
    )
    assert plain.recurrent.var() * 400 == pytest.approx(1, rel=0.02)
    assert plain.bias.std() == pytest.approx(0.01, rel=0.15)
    assert (plain.input_weights == 0.2).all()
    assert np.arctanh(scaled.drive([[1.0]])) == pytest.approx(
        0.5 * np.arctanh(plain.drive([[1.0]]))
    )


@pytest.mark.parametrize(("size", "degree"), [(60, 1.5), (700, 2.5), (900, 3.5)])
def test_a_sparse_reservoir_has_its_settings_and_repeats(size, degree):
    settings = ReservoirSettings(size, degree, spectral_radius=0.6, input_scale=0.4)
    first = sparse_reservoir(settings, 6, (3,))
    random_reservoirs._recurrent_weights.cache_clear()
    assert np.array_equal(first.recurrent.data, sparse_reservoir(settings, 6, (3,)).recurrent.data)
    assert abs(np.linalg.eigvals(first.recurrent.toarray())).max() == pytest.approx(0.6, rel=1e-7)
    assert first.recurrent.nnz / size == pytest.approx(degree, rel=0.05)
    wired = first.input_weights != 0
    assert (wired.sum(axis=1) == 1).all()
    assert np.ptp(wired.sum(axis=0)) <= 1
    assert 0.35 < abs(first.input_weights).max() <= 0.4
