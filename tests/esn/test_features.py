import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from echoshift.esn import features as module
from echoshift.esn.features import FeatureMap
from echoshift.esn.fitting import fit, refine
from echoshift.esn.labels import Labels
from echoshift.esn.random_reservoirs import ReservoirSettings, sparse_reservoir
from echoshift.esn.segments import Segment

INPUTS = np.random.default_rng(0).normal(size=(4000, 1))


def network(size, p, q, degree=0, inputs=1):
    settings = ReservoirSettings(size, degree, bias_scale=0.5, inputs_per_node=2)
    return FeatureMap(sparse_reservoir(settings, inputs * p + q, (0,)), p, q)


def stacked(blocks):
    return np.vstack([block for _, block in blocks])


def test_a_linear_map_is_scipys_filter():
    readout = np.array([[0.5, -0.2, 0.1, 1.6, -0.9, 0]]).T
    found = FeatureMap.linear(1, 3, 1, 2).run(readout, INPUTS, np.inf)
    assert found == pytest.approx(lfilter([0.5, -0.2, 0.1], [1, -1.6, 0.9], INPUTS, axis=0))


@given(
    st.integers(1, 9), st.integers(1, 5), st.integers(0, 4), st.integers(0, 3), st.integers(0, 700)
)
def test_a_free_run_is_the_driven_run_on_its_own_outputs(size, p, q, degree, skip):
    features, inputs = network(size, p, q, degree, inputs=2), INPUTS.reshape(-1, 2)[:1200]
    readout = 0.1 * np.cos(np.arange(features.width))[:, None]
    run = features.run(readout, inputs, np.inf)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "BLOCK_VALUES", 1)
        assert stacked(features.driven(inputs, run, skip)) @ readout == pytest.approx(run[skip:])


def test_sensitivities_are_the_runs_derivatives(monkeypatch):
    monkeypatch.setattr(module, "BLOCK_VALUES", 1)
    features, inputs = network(5, 2, 3), INPUTS[:1100]
    readout = 0.2 * np.cos(np.arange(features.width))[:, None]
    found = stacked(features.sensitivities(readout, inputs, features.run(readout, inputs, np.inf)))
    for index, step in enumerate(1e-6 * np.eye(features.width)[..., None]):
        above, below = (features.run(readout + sign * step, inputs, np.inf) for sign in (1, -1))
        assert found[:, [index]] == pytest.approx((above - below) / 2e-6, abs=1e-7)


def test_unstable_feedback_stays_within_its_bound():
    run = FeatureMap.linear(1, 1, 1, 1).run(np.array([[1], [3.0], [0]]), INPUTS, bound=5)
    assert abs(run).max() == 5


def test_refinement_removes_the_bias_of_noisy_feedback():
    clean = lfilter([0.2], [1, -1.6, 0.9], INPUTS, axis=0)
    noisy = clean + 0.15 * np.random.default_rng(1).normal(size=clean.shape)
    labels = Labels([Segment.on_grid(INPUTS, noisy)], washout=200, folds=4)
    start = fit(FeatureMap.linear(1, 1, 1, 2), labels)
    assert abs(start.readout[1, 0] - 1.6) > 0.1
    assert refine(start, labels).readout[:, 0] == pytest.approx([0.2, 1.6, -0.9, 0], abs=0.005)
