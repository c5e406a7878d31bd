"""Systems that ring, lag or bend, with default settings."""

import numpy as np
import pytest
from scipy.signal import lfilter

from echoshift import TransferESN
from echoshift.esn.segments import Segment, scalings
from echoshift.models.network import View
from echoshift.sensor.inputs import granger_causes
from echoshift.sensor.report import verdict
from echoshift.tasks.free_runs import FreeRuns


def noise(rows, seed):
    return np.random.default_rng(seed).normal(size=rows)


def resonator(u, radius=0.98, angle=0.5):
    return lfilter([1], [1, -2 * radius * np.cos(angle), radius**2], u)


def stiffening(u, stiffness=0.3):
    y = np.zeros(len(u))
    for t in range(2, len(u)):
        spring = stiffness * np.tanh(y[t - 1] / 2) ** 3
        y[t] = 1.9 * np.cos(0.5) * y[t - 1] - 0.9025 * y[t - 2] - spring + 0.2 * u[t - 1]
    return y


def relative_error(model, u, y):
    return np.sqrt(1 - model.score(u, y))


@pytest.mark.parametrize(
    ("system", "labelled", "limit"),
    [
        (resonator, 1, 0.005),
        (lambda u: resonator(u, radius=0.995), 1, 0.005),
        (resonator, 6, 0.02),
        (lambda u: np.roll(u, 40), 1, 1e-4),
        (stiffening, 1, 0.01),
    ],
    ids=["resonator", "long ringing", "sparse labels", "dead time", "stiffening spring"],
)
def test_a_source_is_learnt(system, labelled, limit):
    u, later = noise(12_000, 0), noise(4000, 1)
    model = TransferESN(members=4).fit(u, np.where(np.arange(len(u)) % labelled, np.nan, system(u)))
    assert relative_error(model, later, system(later)) < limit


def test_on_a_linear_system_the_band_holds_the_noise_and_the_report_says_linear():
    u, later = noise(8000, 0), noise(8000, 1)
    model = TransferESN(members=4).fit(u, resonator(u) + noise(8000, 2))
    low, high = np.array(model.predict_band(later))[:, model.washout_ :]
    measured = (resonator(later) + noise(8000, 3))[model.washout_ :]
    assert np.mean((low <= measured) & (measured <= high)) == pytest.approx(0.9, abs=0.02)
    assert np.mean(high - low) == pytest.approx(2 * 1.645, rel=0.06)
    assert verdict(model.validation_["y0"]) == "A linear filter does as well."


@pytest.mark.parametrize("labelled", [1, 7])
def test_a_resonance_that_has_moved_is_followed(labelled):
    u, short, later = noise(8000, 0), noise(1200, 1), noise(4000, 2)
    source = TransferESN(members=4).fit(u, resonator(u))
    measured = resonator(short, angle=0.51) + 0.1 * noise(1200, 3)
    model = source.adapt(short, np.where(np.arange(1200) % labelled, np.nan, measured))
    assert relative_error(source, later, resonator(later, angle=0.51)) > 0.2
    assert relative_error(model, later, resonator(later, angle=0.51)) < 0.02


def test_a_linear_source_does_not_hold_a_nonlinear_target_back():
    u, short, later = noise(8000, 0), noise(1500, 1), noise(4000, 2)
    model = TransferESN(members=4).fit(u, stiffening(u, 0)).adapt(short, stiffening(short))
    alone = TransferESN(members=4).fit(short, stiffening(short))
    errors = [relative_error(each, later, stiffening(later)) for each in (model, alone)]
    assert errors[0] < max(2 * errors[1], 0.01)


def test_an_input_is_a_granger_cause_only_if_it_helps_one_step_ahead():
    u = np.random.default_rng(0).normal(size=(2000, 3))
    y = (u[:, 0] + 0.01 * u[:, 1]).cumsum() + 1e-3 * np.random.default_rng(1).normal(size=2000)
    segments = [Segment.on_grid(u, y[:, None])]
    task = FreeRuns.of(segments, View.plain(*scalings(segments)), 20, 10, 1, 0)
    assert granger_causes(task, 4).tolist() == [True, True, False]
