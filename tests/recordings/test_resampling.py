import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from echoshift.esn.interpolation import interpolate
from echoshift.recordings.forms import as_recordings
from echoshift.recordings.recording import Recording
from echoshift.recordings.resampling import Answers, Resampler
from echoshift.recordings.sampling import Sampling
from echoshift.recordings.training import as_segments, on_grid

GRID = Sampling(1.0, counts=False)


def wave(time):
    return np.sin(time / 3) + np.cos(time / 7)


def recorded(time, values=None):
    values = wave(time) if values is None else values
    return as_recordings(pd.DataFrame(values, pd.Index(time, float, name="time")))[0]


def times(kind, seed=0, rows=600):
    random, even = np.random.default_rng(seed), np.arange(rows, dtype=float)
    return {
        "even": even,
        "jitter": even + random.uniform(-0.4, 0.4, rows) * (even > 0),
        "adaptive": np.cumsum([0, *(0.9 + 0.6 * np.sin(even / 9 + seed))]),
        "faster": even * 0.37,
        "slower": even * 1.5,
        "dropouts": even[(even % 50 < 48) | (even > rows - 9)],
        "rate changes": np.concatenate([even[:300], 300 + even / 4]),
        "gaps and repeats": np.concatenate(
            [even[:200], even[199:300], even[:150] / 2 + 700.3, even[:90]]
        ),
    }[kind]


KINDS = ["even", "jitter", "adaptive", "faster", "slower", "dropouts", "rate changes"]


def test_interpolation_is_exact_for_a_quintic_and_never_crosses_a_gap():
    nodes = np.array([0, 1.1, 2, 3.2, 4, 5, 6.3, 20, 21])
    quintic = np.polynomial.Polynomial([1, -2, 0.5, 0.3, -0.2, 0.02])
    found = interpolate(nodes, quintic(nodes)[:, None], np.array([2.5, 4.4, 6.3, 7, -1, np.nan]))
    np.testing.assert_allclose(found[:, 0], [*quintic(np.array([2.5, 4.4, 6.3])), *[np.nan] * 3])


def test_two_rows_at_nearly_one_time_do_not_amplify_noise():
    nodes = np.array([0, 1, 2, 2.001, 3, 4, 5])
    assert abs(interpolate(nodes, np.eye(7), np.linspace(0, 5, 99))).max() < 2


@pytest.mark.parametrize("kind", KINDS)
def test_any_sampling_gives_the_signal_on_the_grid(kind):
    positions, grid = on_grid(recorded(times(kind)), GRID)
    assert positions == pytest.approx(times(kind), abs=0.06)
    expected = wave(np.interp(np.arange(len(grid)), positions, times(kind)))
    assert grid[:-8, 0] == pytest.approx(expected[:-8], abs=0 if kind == "even" else 6e-3)


def test_a_faster_rate_is_filtered_before_it_is_thinned():
    time = np.arange(6000) / 10
    hum = np.sin(2 * np.pi * 1.05 * time)  # Thinned alone, it would pass for a slow wave.
    grid = on_grid(recorded(time, wave(time) + hum), GRID)[1][:, 0]
    assert grid[8:-8] == pytest.approx(wave(np.arange(600))[8:-8], abs=1e-3)


def test_rounded_times_are_even_times():
    values = np.random.default_rng(0).normal(size=900)
    grid = on_grid(recorded(np.round(np.arange(900) / 30, 2), values), Sampling(1 / 30, False))[1]
    assert grid[:, 0].tolist() == values.tolist()


def test_times_in_other_units_are_refused():
    with pytest.raises(ValueError, match=r"sampled every 1000, too coarsely.*other units"):
        on_grid(recorded(1000 * times("even")), GRID)


@given(
    st.sampled_from([*KINDS, "gaps and repeats"]),
    st.integers(0, 99),
    st.lists(st.integers(0, 600), max_size=8) | st.just(list(range(600))),
    st.lists(st.tuples(st.integers(0, 500), st.integers(1, 8), st.integers(0, 1)), max_size=4),
)
def test_blocks_change_nothing_and_answers_return_to_their_rows(kind, seed, cuts, holes):
    time = times(kind, seed)
    values = np.column_stack([wave(time), -wave(time)])
    for start, length, column in holes:
        values[start : start + length, column] = np.nan
    whole = recorded(time, values)

    def through(edges):
        resampler, answers, parts = Resampler(GRID, whole), Answers(), []
        for index, rows in enumerate(map(slice, [0, *edges], [*edges, None])):
            placed, positions, grid = resampler.push(whole[rows], last := index == len(edges))
            parts.append(answers.push(placed, positions, grid, abs(grid), last))
        rows, _, answered, bounds = zip(*parts, strict=True)
        assert Recording.joined(rows).time.tolist() == time.tolist()
        return np.hstack([np.vstack(answered), np.vstack(bounds)])

    np.testing.assert_allclose(through(sorted(cuts)), batch := through([]), atol=1e-7)
    assert np.nanmedian(abs(batch[:, 0] - wave(time))) < 1e-3


def test_even_rows_are_answered_at_once():
    whole = recorded(times("even"))
    resampler, answers = Resampler(GRID, whole), Answers()
    for row in range(20):
        placed, positions, grid = resampler.push(whole[row : row + 1], last=False)
        assert answers.push(placed, positions, grid, grid, last=False)[2].tolist() == [[wave(row)]]


def test_a_label_keeps_its_own_time_and_none_is_invented():
    inputs = recorded(np.concatenate([np.arange(100.0), 500 + np.arange(100.0)]))
    labels = recorded(np.array([-3, 10.25, 11.4, 10.9, 110, 520, 700]), np.arange(7.0))
    first, second = as_segments([inputs], [labels], GRID, ())
    found = [
        (row + each.offsets[row, 0], each.outputs[row, 0])
        for each in (first, second)
        for row in np.flatnonzero(~np.isnan(each.outputs))
    ]
    assert np.array(found) == pytest.approx(np.array([(10.25, 1), (10.9, 3), (20, 5)]))
