import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from scipy.stats import trim_mean

from echoshift.filtering.bank import Bank
from echoshift.filtering.consensus import consensus, fall_back
from echoshift.filtering.kernels import PARTICLES
from echoshift.filtering.residuals import LAGS, Gains, correct
from echoshift.models.network import View
from echoshift.models.state_space import StateSpace


@given(st.integers(1, 6), st.integers(1, 2), st.integers(0, 99))
def test_the_filter_of_a_linear_model_is_kalmans(order, outputs, seed):
    random = np.random.default_rng(seed)
    a, c = np.linalg.qr(random.normal(size=(order, order)))[0], random.normal(size=(outputs, order))
    b, starts = random.normal(size=(order, 1)), random.normal(size=(PARTICLES, order))
    weights = np.block(
        [[b, a, np.zeros((order, 1))], [np.zeros((outputs, 1)), c, np.zeros((outputs, 1))]]
    )
    model = StateSpace(
        weights, np.zeros((0, order + 2)), False, np.ones(order), starts, np.full(outputs, 0.3)
    )
    inputs, measured = random.normal(size=(20, 1)), random.normal(size=(20, outputs))
    measured[random.random(measured.shape) < 0.5] = np.nan
    found = Bank([model.network(np.inf)], [View.unscaled(1, outputs)]).advance(inputs, measured)
    state, covariance = starts.mean(axis=0), np.atleast_2d(np.cov(starts.T, ddof=0))
    for u, y, mean, variance in zip(inputs, measured, *found[:, 0], strict=True):
        seen = c[known := ~np.isnan(y)]
        gain = (
            covariance
            @ seen.T
            @ np.linalg.inv(seen @ covariance @ seen.T + 0.3 * np.eye(len(seen)))
        )
        state, covariance = (
            state + gain @ (y[known] - seen @ state),
            covariance - gain @ seen @ covariance,
        )
        assert mean == pytest.approx(c @ state, abs=1e-9)
        assert variance == pytest.approx(np.diag(c @ covariance @ c.T), abs=1e-9)
        state, covariance = a @ state + b @ u, a @ covariance @ a.T


@given(st.integers(1, 12))
def test_the_consensus_is_the_interquartile_mean(count):
    members = np.random.default_rng(count).standard_cauchy((count, 5, 2))
    assert consensus(members, count // 4)[0] == pytest.approx(trim_mean(members, 0.25))


@pytest.mark.parametrize(
    ("spread", "linear", "expected"),
    [(0, 6, 2), (1, 6, 4), (3, 6, 5), (3, 900, 5), (0.25, -14, 1.75)],
    ids=["agreed", "equal variances", "apart", "beyond the labels", "far from all members"],
)
def test_the_linear_model_takes_over_where_the_members_disagree(spread, linear, expected):
    answer, doubt = np.reshape([2.0, spread], (2, 1, 1)), np.zeros((1, 1))
    fall_back(answer, doubt, np.full((1, 1), linear, float), np.ones(1), np.array([[-20.0], [6]]))
    assert answer[0].item() == pytest.approx(expected)
    assert doubt.item() == pytest.approx((expected - 2) / (min(linear, 6) - 2))


def learnt(predictions, labels):
    rows = np.arange(len(labels))
    return Gains.learnt(predictions[:, None], labels[:, None], rows, 0 * rows)


def test_the_gain_follows_the_memory_of_the_residuals():
    signal, noise = np.random.default_rng(0).normal(size=(2, 100_000))
    gains = learnt(50 * signal, 50 * signal + lfilter([1], [1, -0.9], noise))
    assert gains.residual[0, :7] == pytest.approx(0.9 ** LAGS[:7], abs=0.02)
    assert gains.narrowing[0, 1] == pytest.approx(np.sqrt(1 - 0.81), abs=0.01)
    assert not learnt(signal, signal + noise).residual[0, 1:].any()


def test_a_noisy_model_of_a_steady_output_gives_way_to_the_last_sample():
    truth = np.linspace(0, 1, 5000)
    value = (truth + np.random.default_rng(0).normal(size=5000))[:, None]
    gains, measured = learnt(value[:, 0], truth), np.where(np.arange(5000) % 50, np.nan, truth)
    correct(gains, np.full((1, 3), np.inf), measured[:, None].copy(), value, np.ones_like(value))
    assert abs(value[:, 0] - truth).max() < 0.02
