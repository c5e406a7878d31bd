from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import dlsim, lfilter

from echoshift.esn.features import FeatureMap
from echoshift.esn.segments import Segment
from echoshift.filtering.bank import Bank
from echoshift.models.balancing import truncated
from echoshift.models.network import View
from echoshift.models.sensitivities import differentiate, simulate
from echoshift.models.state_space import StateSpace
from echoshift.models.training import Prior, Run

INPUTS = np.random.default_rng(0).normal(size=(2000, 1))
RINGING = lfilter([0.2], [1, -1.6, 0.9], INPUTS, axis=0)
shapes = given(st.integers(1, 4), st.integers(0, 3), st.integers(1, 2), st.booleans())


def drawn(order, nodes, outputs, cubic):
    random = np.random.default_rng([order, nodes, outputs])
    model = StateSpace.linear(np.zeros((order + outputs, 2 + order + 1)), order)
    model = model.with_nodes(nodes, cubic, random)
    return replace(model, weights=0.15 * random.normal(size=model.weights.shape))


def outputs_of(model, inputs, state=None):
    state = np.zeros(model.order) if state is None else state
    return simulate(model.weights, model.node_weights, model.cubic, state, inputs)[2]


def no_prior(model):
    count = len(model.parameters)
    return Prior(np.zeros(count), np.zeros((count, count)))


def test_a_linear_model_is_scipys():
    model, inputs = drawn(3, 0, 2, False), INPUTS.reshape(-1, 2)
    (b, a), (d, c) = (np.hsplit(part[:, :-1], [2]) for part in np.vsplit(model.weights, [3]))
    model.weights[:, -1] = 0
    assert outputs_of(model, inputs) == pytest.approx(dlsim((a, b, c, d, 1), inputs)[1])


@shapes
def test_the_network_runs_as_the_model_was_trained(order, nodes, outputs, cubic):
    model, inputs = drawn(order, nodes, outputs, cubic), INPUTS.reshape(-1, 2)[:200]
    found = Bank([model.network(np.inf)], [View.unscaled(2, outputs)]).advance(inputs)[0, 0]
    assert found == pytest.approx(outputs_of(model, inputs), abs=1e-4 if cubic else 1e-12)


@shapes
def test_the_derivatives_are_those_of_the_run(order, nodes, outputs, cubic):
    model, inputs = drawn(order, nodes, outputs, cubic), INPUTS.reshape(-1, 2)[:30]
    count = len(model.parameters)
    z, slopes, _ = simulate(model.weights, model.node_weights, cubic, np.zeros(order), inputs)
    halves = (np.split(each, [11]) for each in (z, slopes, np.ones((30, outputs))))
    carried = np.eye(order, count + order, count)
    found = [
        differentiate(model.weights, model.node_weights, *block, carried)
        for block in zip(*halves, strict=True)
    ]
    for column, step in zip(np.vstack(found).T, 1e-6 * np.eye(count + order), strict=True):
        above, below = (
            outputs_of(model.with_parameters(model.parameters + s[:count]), inputs, s[count:])
            for s in (step, -step)
        )
        assert column == pytest.approx((above - below).ravel() / 2e-6, abs=1e-6)


def fitted_filter(outputs, lags):
    features = FeatureMap.linear(1, lags + 1, 1, lags)
    x = np.vstack([block for _, block in features.driven(INPUTS, outputs)])
    return features, np.linalg.lstsq(x, outputs)[0], x.T @ x / len(x)


def test_balanced_truncation_finds_the_two_states_in_a_long_filter():
    model = truncated(*fitted_filter(RINGING, 10), order=2)
    poles = np.linalg.eigvals(model.weights[:2, model.states])
    assert np.poly(poles) == pytest.approx([1, -1.6, 0.9], abs=1e-6)


def test_training_removes_the_bias_of_noisy_feedback_and_finds_each_pieces_first_state():
    noisy = RINGING + 0.15 * np.random.default_rng(1).normal(size=RINGING.shape)
    start = truncated(*fitted_filter(noisy, 2), order=2)
    pieces = [Segment.on_grid(INPUTS[k : k + 100], noisy[k : k + 100]) for k in range(0, 2000, 100)]
    run = Run.settled(start, pieces).trained(30, no_prior(start))
    polynomials = [np.poly(m.weights[:2, m.states]) for m in (start, run.model)]
    assert abs(polynomials[0][1] + 1.6) > 0.1
    assert polynomials[1] == pytest.approx([1, -1.6, 0.9], abs=0.005)
    assert run.mean_squares**0.5 == pytest.approx(0.15, rel=0.05)


@shapes
def test_a_change_of_the_states_basis_changes_no_output(order, nodes, outputs, cubic):
    model, inputs = drawn(order, nodes, outputs, cubic), INPUTS.reshape(-1, 2)[:300]
    piece = Segment.on_grid(inputs, outputs_of(model, inputs))
    assert Run(model, [piece], np.zeros((1, order))).standardised().mean_squares.max() < 1e-14
