"""The values that go into print, on results whose answers are known."""

import json

import numpy as np
import pytest
import xarray as xr
from scipy.stats import spearmanr

from echoshift.esn.reservoir import Reservoir
from echoshift.esn.storage import pack
from echoshift.files.labelled import labelled
from echoshift.papers.extensions.gains import METHODS, Case, table
from echoshift.papers.extensions.paper_rivals import Layout, paper_rivals
from echoshift.papers.extensions.similarity import _rank_correlation
from echoshift.papers.inubushi_goto import reservoirs, transfer
from echoshift.papers.inubushi_goto.convergence import correlations
from echoshift.papers.inubushi_goto.domain import Domain
from echoshift.papers.inubushi_goto.sweep import aggregate
from echoshift.papers.naming import pair_name
from echoshift.papers.quoted import numbers
from echoshift.papers.uncertainty import bootstrap
from echoshift.systems import lorenz

ERRORS = dict(zip(METHODS, [3.0, 50, 400, 40, 8, 16, 2], strict=True))


def case(factor=1.0):
    """Every method's error is in proportion to its window's difficulty, whose median is 1."""
    difficulty = np.array([[20, 10, 5, 1e4, 1, 10], [2, 1, 0.5, 1e3, 0.1, 1]])
    mse = factor * np.multiply.outer(list(ERRORS.values()), difficulty)
    band = ("rows", "sample"), np.full((2, 6), 0.8)
    return xr.Dataset(
        {"mse": (("approach", "rows", "sample"), mse), "coverage": band, "width": band},
        {"approach": list(ERRORS), "rows": [30, 100]},
        {"label": "A → B", "window_rows": 100, "interval": 0.2, "source_rows": 1, "test_rows": 1},
    )


def test_the_gain_over_the_paper_splits_into_model_and_transfer():
    lines = table(one=[case(0.5), case(), case(7)]).splitlines()
    assert lines[2] == "| A → B | 6 | 3.0 | 50 | 400 | 40 | 8.0 | 16 | 2.0 | 80% | 0.80 |"
    assert lines[6] == "| A → B | 20 | 5.0 | 4.0 |"
    assert Case.of([case()]).error("transfer", rows=30) == pytest.approx((20, 2, 2e4))


@pytest.mark.parametrize(("statistic", "units"), [(np.mean, 6), (np.mean, 20), (np.median, 10)])
def test_intervals_cover_the_truth_about_as_often_as_they_say(statistic, units, monkeypatch):
    monkeypatch.setattr("echoshift.papers.uncertainty.RESAMPLES", 400)
    samples = np.random.default_rng(0).normal(size=(units, 1000))
    _, low, high = bootstrap(lambda each: statistic(each, axis=0), samples)
    assert 0.9 < np.mean((low < 0) & (high > 0)) < 0.985


@pytest.mark.parametrize("units", [1, 2, 3, 4, 5])
def test_too_few_units_give_no_interval(units):
    assert np.isnan(bootstrap(np.mean, np.arange(units))[1:]).all()


def test_one_reservoir_gives_the_interval_of_its_windows():
    windows = np.random.default_rng(0).normal(size=20)
    assert bootstrap(np.mean, windows[None], axes=2) == pytest.approx(bootstrap(np.mean, windows))


def test_the_rank_correlation_is_spearmans():
    pairs = np.random.default_rng(0).integers(5, size=(30, 2)).astype(float)
    assert _rank_correlation(pairs) == pytest.approx(spearmanr(pairs).statistic)


def test_the_comparisons_rivals_are_the_papers_method_and_least_squares():
    source, target = lorenz.simulate(40), lorenz.simulate(40, rho=32)
    drawn, grid = reservoirs.draw(20, 0.95, 0.2, 0.01, 0, 1), {"lowest": 1e-9, "highest": 1}
    readout = transfer.train_source(source, drawn, "x", "y", 5, 30)
    test = transfer.reduce_test(target, drawn, "x", "y", 5, 2, 3, 20)
    batch = transfer.transfer_batch(target, drawn, readout, test, 0, 3, grid | {"per_decade": 1})
    sweep = aggregate([batch], readout, test)
    known, new = Domain(source, "x", "y"), Domain(target, "x", "y")
    layout = Layout(known.split(5, 30).rest, *new.split(5, 20, 2, 3), [50, 200])
    found = paper_rivals(known, new, drawn, layout, sweep.mu.values)
    for name, expected in (
        ("paper", "best"),
        ("paper_scratch", "scratch"),
        ("paper_reuse", "reuse"),
    ):
        assert np.median(found[name][1]) == pytest.approx(sweep[f"{expected}_mse"].item())

    past = np.lib.stride_tricks.sliding_window_view(new.inputs[0, :, 0], 10)
    design, y = np.column_stack([past, np.ones(len(past))]), new.outputs[0, 9:, 0]
    weights = np.linalg.lstsq(design[491:691], y[491:691])[0]
    expected = np.mean((design @ weights - y)[1091:3091] ** 2)
    assert found["filter"][1, 0] == pytest.approx(expected, rel=1e-3)


def test_the_quoted_numbers():
    best = np.array([0.012345, 0.1, 0.3])
    errors = np.tile([[0.8, 0.3, 6.0], best, [0.5, 1, 1]], 2).T[:, None].repeat(7, axis=1)
    dimensions = "realization", "sample", "mu"
    batch = xr.Dataset(
        {"realization_mse": (dimensions, errors), "ridge_mse": (dimensions, 3 * errors)},
        {"mu": [0, 3.162e-9, np.inf], "weights": 0},
    )
    stage = xr.Dataset({"memory_of_start": 0}).assign_attrs(
        {"test_length": 1234.5, "input": "x", "output": "z", "source": r"$\rho$ = 28"}
        | {"target": r"$R_\lambda$ = 117 ($128^3$, stored)", "window": 5, "source_length": 1}
    )
    horizon = np.arange(16.0).reshape(2, 2, 2, 2)
    horizons = xr.Dataset(
        {"horizon": (("model", "size", "realization", "start"), horizon)},
        {"model": ["esn", "rom"], "size": [10, 500], "member": ("realization", [0, 1])},
        {"lyapunov_exponent": 0.07431, "lyapunov_error": 1e-3, "training": 5, "modes": 3}
        | {"system": "charney_devore", "threshold": 0.4},
    )
    lasting = np.array([[1, 4, 2], [2, 1, 5]], float)[None, ..., None]
    adapted = xr.Dataset(
        {"horizon": (("realization", "length", "approach", "start"), lasting)},
        {"length": [1, 15], "approach": ["scratch", "reuse", "transfer"]},
    )
    far, near = (
        [each.reindex(approach=[*ERRORS, "paper_reuse"], fill_value=1)]
        for each in (case(), case(0.5))
    )
    quoted = numbers(
        sweep_a=aggregate([batch], stage, stage),
        horizons_b=horizons,
        adaptation_c=adapted,
        comparison_turbulence=far,
        comparison_turbulence_middle=near,
    )
    expected = {
        "sweep_a": {"gain.interval": "20 (3.0 to 65)", "least_gain": "3.0", "most_gain": "65"}
        | {"ridge_gain": "3.0", "shown_mu": "3.2e-9", "shown_mse": "0.012", "shown_scratch": "0.80"}
        | {"shown_reuse": "0.50", "samples": "7", "reservoirs": "6", "test_length": "1234.5"}
        | {"source": "ρ = 28", "target": "Rλ = 117 (128³, stored)"},
        # Student's t for one degree of freedom is 12.7, and the standard error is 1.
        "horizons_b": {"esn.interval": "5.5 (-7.2 to 18)", "size": "500", "members": "2"}
        | {"lyapunov_exponent": "0.074 ± 0.001"},
        "adaptation_c": {"best": "2.5", "length": "15", "worst": "0.50"},
        "comparison_turbulence": {"filter": "3.0", "short_filter": "30", "short_window": "6"}
        | {
            "paper_over_transfer.side": "above",
            "filter_over_paper.side": "below",
            "coverage": "80",
        },
        "gap": {"paper": "2.0", "short_transfer": "2.0"},
    }
    for name, values in expected.items():
        assert {key: json.loads(quoted)[f"{name}.{key}"] for key in values} == values


def test_averages_of_white_noise_converge_as_one_over_the_root_of_the_length():
    """Products of independent unit normals have variance 1; one of C_uu's 50 lags has 2."""
    u, v = np.random.default_rng(0).normal(size=(2, 1, 60_000))
    series = labelled(u=("member time", u, "u"), v=("member time", v, "v"))
    linear = Reservoir(np.zeros((1, 1)), np.full((1, 1), 1e-3), np.zeros(1))
    found = correlations(
        series.assign_attrs(interval=0.5, system="noise"),
        labelled(**pack([linear])),
        "u",
        "v",
        50,
        25_600,
    )
    assert found.length.values.tolist() == [100 * 2**k for k in range(7)]
    scaled = (found.error * np.sqrt(found.length / 0.5)).isel(length=slice(2))
    assert scaled.mean("length").values == pytest.approx([2**0.5, 1, 1.02**0.5, 1], rel=0.1)


def test_a_pair_is_named_by_what_differs_whatever_its_constants_are():
    source, target = (
        xr.Dataset(attrs={"system": "mine", "constants": json.dumps({"gamma": g, "wall": wall})})
        for g, wall in ((0.2, "free"), (0.19, "rigid"))
    )
    assert pair_name(source, target) == "mine, γ 0.2 → 0.19, wall free → rigid"
