import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from echoshift.esn import features as module
from echoshift.esn.features import FeatureMap
from echoshift.esn.random_reservoirs import ReservoirSettings, sparse_reservoir
from echoshift.esn.scaling import Scaling
from echoshift.esn.segments import Segment
from echoshift.filtering.bank import Bank
from echoshift.models.network import Network, View

INPUTS = np.random.default_rng(0).normal(size=(4000, 1))


def network(size, p, q, degree=0, inputs=1):
    settings = ReservoirSettings(size, degree, bias_scale=0.5, inputs_per_node=2)
    return FeatureMap(sparse_reservoir(settings, inputs * p + q, (0,)), p, q)


def free_run(features, readout, inputs, bound=np.inf):
    view = View.unscaled(inputs.shape[1], readout.shape[1])
    return Bank([Network.of(features, readout, bound)], [view]).advance(inputs)[0, 0]


def stacked(blocks):
    return np.vstack([block for _, block in blocks])


def test_a_linear_map_is_scipys_filter():
    readout = np.array([[0.5, -0.2, 0.1, 1.6, -0.9, 0]]).T
    found = free_run(FeatureMap.linear(1, 3, 1, 2), readout, INPUTS)
    assert found == pytest.approx(lfilter([0.5, -0.2, 0.1], [1, -1.6, 0.9], INPUTS, axis=0))


@given(
    st.integers(1, 9), st.integers(1, 5), st.integers(0, 4), st.integers(0, 3), st.integers(0, 700)
)
def test_a_free_run_is_the_driven_run_on_its_own_outputs(size, p, q, degree, skip):
    features, inputs = network(size, p, q, degree, inputs=2), INPUTS.reshape(-1, 2)[:1200]
    readout = 0.1 * np.cos(np.arange(features.width))[:, None]
    run = free_run(features, readout, inputs)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "BLOCK_VALUES", 1)
        assert stacked(features.driven(inputs, run, skip)) @ readout == pytest.approx(run[skip:])


def test_unstable_feedback_stays_within_its_bound():
    run = free_run(FeatureMap.linear(1, 1, 1, 1), np.array([[1], [3.0], [0]]), INPUTS, bound=5)
    assert abs(run).max() == 5


def test_a_view_picks_delays_and_scales_inputs_alike_in_training_and_in_a_run():
    inputs = INPUTS.reshape(-1, 4)[:50]
    scalings = Scaling(np.arange(4.0), np.arange(1.0, 5)), Scaling(np.ones(1), np.full(1, 3.0))
    view = View(np.array([1, 3]), np.array([7, 0]), *scalings)
    seen = view.apply(Segment.on_grid(inputs, inputs[:, :1])).inputs
    assert seen[7:] == pytest.approx(np.c_[(inputs[:-7, 1] - 1) / 2, (inputs[7:, 3] - 3) / 4])
    bank = Bank([Network.of(FeatureMap.linear(2, 1), np.array([[1.0], [2], [0]]), np.inf)], [view])
    found = np.vstack([bank.advance(part)[0, 0] for part in np.split(inputs, [3, 4, 20])])
    assert found[7:, 0] == pytest.approx(3 * seen[7:] @ [1, 2] + 1)
