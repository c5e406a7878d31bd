from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from echoshift import Regression, fit_ridge
from echoshift.esn.cross_validation import Folds


def problem(samples, features, seed=0, outputs=2):
    random = np.random.default_rng(seed)
    shapes = (samples, features), (samples, outputs), (features, outputs)
    return [random.standard_normal(shape) for shape in shapes]


def exactly(x, y, prior, rate):
    """Eq. 3 in rational arithmetic."""
    x, y, prior = (np.vectorize(Fraction)(array) for array in (x, y, prior))
    size = x.shape[1]
    system = np.hstack(
        [x.T @ x + Fraction(rate) * len(x) * np.eye(size, dtype=int), x.T @ (y - x @ prior)]
    )
    for pivot in range(size):
        system[pivot] /= system[pivot, pivot]
        for row in set(range(size)) - {pivot}:
            system[row] -= system[row, pivot] * system[pivot]
    return (prior + system[:, size:]).astype(float)


@given(st.integers(1, 12), st.integers(1, 8), st.integers(-6, 4), st.integers(0, 99))
def test_tall_and_wide_problems_match_exact_arithmetic(samples, features, power, seed):
    x, y, prior = problem(samples, features, seed)
    found = Regression.of([(x, y)]).readouts([10.0**power], prior)[0]
    assert found == pytest.approx(exactly(x, y, prior, 10.0**power), rel=1e-8, abs=1e-10)


@pytest.mark.parametrize("rate", [0, 1e-14, 1e-8])
def test_an_ill_conditioned_problem_keeps_its_digits(rate):
    x = np.vander(np.linspace(0, 1, 40), 11)
    assert np.linalg.cond(x) ** 2 > 1e14
    _, y, prior = problem(40, 11)
    expected = exactly(x, y, prior, rate)
    found = Regression.of([(x, y)]).readouts([rate], prior)[0]
    assert abs(found - expected).max() < 1e-7 * abs(expected).max()


def test_both_limits_of_appendix_b():
    x, y, prior = problem(50, 6)
    regression = Regression.of([(x, y)])
    scratch, nearly_scratch, nearly_reuse, reuse = regression.readouts(
        [0, 1e-12, 1e12, np.inf], 1e6 * prior
    )
    assert np.array_equal(reuse, 1e6 * prior)
    assert np.array_equal(scratch, regression.readouts([0])[0])
    assert scratch == pytest.approx(np.linalg.lstsq(x, y)[0], abs=1e-14)
    assert nearly_scratch == pytest.approx(scratch, abs=1e-5)
    assert nearly_reuse == pytest.approx(reuse, abs=1e-5)


@pytest.mark.parametrize("repeat_columns", [False, True])
def test_at_zero_the_prior_fills_only_what_the_samples_leave_open(repeat_columns):
    x, y, prior = problem(30 if repeat_columns else 4, 10)
    if repeat_columns:
        x[:, 5:] = x[:, :5]
    expected = prior + np.linalg.pinv(x) @ (y - x @ prior)
    assert Regression.of([(x, y)]).readouts([0], prior)[0] == pytest.approx(expected, abs=1e-12)


@given(st.lists(st.integers(0, 60), max_size=4))
def test_blocks_and_pooling_change_nothing(cuts):
    x, y, weights = problem(60, 5)
    blocks = list(zip(np.split(x, sorted(cuts)), np.split(y, sorted(cuts)), strict=True))
    pooled = Regression.pooled([Regression.of([block]) for block in blocks if len(block[0])])
    for regression in (Regression.of(blocks), pooled):
        assert regression.mse(weights) == pytest.approx(((x @ weights - y) ** 2).mean(axis=0))


@pytest.mark.parametrize("rate", [0, 1e-16, 1e-11, 1e-3])
def test_the_one_rate_shortcut_solves_the_same_problem(rate):
    x = np.vander(np.linspace(0, 1, 40), 10)
    _, y, _ = problem(40, 10)
    expected = exactly(x, y, np.zeros((10, 2)), rate)
    found = fit_ridge([(x[:25], y[:25]), (x[25:], y[25:])], rate)
    assert abs(found - expected).max() < 1e-3 * abs(expected).max()


def test_float32_samples_are_summed_in_float64():
    x, y, _ = (array.astype(np.float32) for array in problem(500, 8))
    expected = fit_ridge([(x.astype(float), y.astype(float))], 1e-3)
    assert fit_ridge([(x, y)], 1e-3) == pytest.approx(expected, rel=1e-13)
    assert Regression.of([(x, y)]).readouts([1e-3])[0] == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize("rate", [0, 1e-3])
@pytest.mark.parametrize("part", [0, 1])
def test_one_nan_is_an_error(rate, part):
    block = problem(20, 3)[:2]
    block[part][7, 1] = np.nan
    with pytest.raises(ValueError, match="missing or infinite"):
        fit_ridge([problem(20, 3)[:2], block], rate)


def test_a_readout_is_found_where_the_fast_svd_does_not_converge(monkeypatch):
    def fail(matrix, **options):
        raise np.linalg.LinAlgError("SVD did not converge")

    monkeypatch.setattr(np.linalg, "svd", fail)
    x, weights = np.random.default_rng(0).normal(size=(20, 3)), np.array([[1.0], [2.0], [3.0]])
    assert Regression.of([(x, x @ weights)]).readouts([0])[0] == pytest.approx(weights)


@pytest.mark.parametrize("count", [2, 3, 5])
def test_leaving_out_each_fold_fits_the_other_rows(count):
    data = np.random.default_rng(0).normal(size=(count, 9, 5))
    parts = [Regression.of([(rows[:, :4], rows[:, 4:])]) for rows in data]
    folds = Folds(parts, data)
    found = [*map(folds.without, range(count)), folds.whole()]
    kept = [np.delete(data, fold, axis=0) for fold in range(count)] + [data]
    for regression, rows in zip(found, map(np.vstack, kept), strict=True):
        assert regression.count == len(rows)
        expected = np.linalg.lstsq(rows[:, :4], rows[:, 4:])[0]
        assert regression.readouts([0])[0] == pytest.approx(expected)
