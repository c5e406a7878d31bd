from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from echoshift.files import netcdf
from echoshift.recordings.cleaning import cleaned
from echoshift.recordings.forms import as_recordings
from echoshift.recordings.glitches import without_glitches
from echoshift.recordings.training import screened

ROOT = Path(__file__).parents[2]
SMOOTH = 20 + 5 * np.sin(np.arange(3000) / 17)


def removed(values, missing=()):
    (found,) = screened(as_recordings(values), 1, missing)
    return np.flatnonzero(np.isnan(found.values[:, 0])).tolist()


def changed(values, rows, value):
    values = values.copy()
    values[rows] = value
    return values


def river(seed):
    """Rare heavy storms through a basin that drains in days: floods of 30 times the median."""
    random = np.random.default_rng(seed)
    return 30 + 80 * lfilter(
        [1], [1, -0.7], random.lognormal(0, 1.2, 1100) * (random.random(1100) < 0.2)
    )


@pytest.mark.parametrize("code", [-9999, -999.9, -99, 9999, -999.25, 1e20, np.float32(9.96921e36)])
@pytest.mark.parametrize("rows", [[0], [7, 2999], [*range(100, 1900)]])
def test_codes_are_missing_however_many(code, rows):
    assert removed(changed(SMOOTH, rows, code)) == rows


def test_a_code_near_wide_data_is_found_and_its_row_named(caplog):
    assert removed(changed(river(0), [40], -999)) == [40]
    assert "a code for a missing value, which counts as missing: row 40." in caplog.text


def test_isolated_spikes_are_missing():
    assert removed(changed(changed(SMOOTH, [50, 900, 901], 480), [70], -3000)) == [50, 70, 900, 901]


def test_codes_can_be_declared_and_cleaning_turned_off():
    assert removed(changed(SMOOTH, [3], 21), missing=["21", "ERR"]) == [3]
    assert removed(changed(SMOOTH, [3], -9999), missing="none") == []


@given(st.integers(0, 9999))
def test_floods_rain_pulses_and_steps_are_kept(seed):
    random = np.random.default_rng(seed)
    noise, row = 0.01 * random.normal(size=3000), np.arange(3000)
    rain = random.lognormal(0, 2, 3000) * (random.random(3000) < 0.01)
    pressure = np.round(1009 + 10 * np.sin(row / 50))  # Its least value is 999.
    for values in (river(seed), rain, noise + (row % 90 == 0), noise + (row > 2990), pressure):
        assert removed(values) == []


def test_the_turbulences_bursts_are_kept():
    for file in (ROOT / "resources/series").glob("*/*.nc"):
        assert removed(netcdf.read(file).dissipation.values) == []


def test_only_a_fit_leaves_a_spike_out():
    (found,) = cleaned(as_recordings(changed(SMOOTH, [50], 480)))
    assert found.values[50] == 480


@given(
    st.integers(0, 9999), st.integers(0, 200), st.sampled_from([[1], [1, -0.999], [1, -1.8, 0.9]])
)
def test_a_pulse_that_an_output_responds_to_stays_and_a_glitch_does_not(seed, delay, poles):
    u = changed(np.random.default_rng(seed).normal(size=4000), [500, 1900], 100)
    y = lfilter([0] * delay + [1], poles, u)
    given = as_recordings(changed(u, [3000], 100)), as_recordings(y)
    (inputs,), (outputs,) = without_glitches(*given, missing=None)
    assert np.flatnonzero(np.isnan(inputs.values)).tolist() == [3000]
    assert not np.isnan(outputs.values).any()
