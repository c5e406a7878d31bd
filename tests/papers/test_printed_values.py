"""The values that go into print, on results whose answers are known."""

import json

import numpy as np
import pytest
import xarray as xr

from echoshift.esn.reservoir import Reservoir
from echoshift.esn.storage import pack
from echoshift.files.labelled import labelled
from echoshift.papers.extensions.comparison import summarise
from echoshift.papers.extensions.figures import table
from echoshift.papers.inubushi_goto.convergence import correlations
from echoshift.papers.quoted import numbers


def scores(approaches, mse, coverage, **attrs):
    dimensions = "approach", "sample"
    variables = {"mse": (dimensions, mse), "coverage": (dimensions, [coverage] * len(mse))}
    variables["width"] = variables["mse"]
    return xr.Dataset(variables, {"approach": approaches}, attrs | {"label": "a case"})


@pytest.fixture
def summary():
    ours, rivals = ["transfer", "linear"], ["transfer", "scratch", "reuse"]
    return summarise(
        near=[
            scores(
                ours, np.array([[1, 2, 9], [4, 5, 6]]) * seed, [0.7, 0.8, 0.9], paper=[10, 40, 99]
            )
            for seed in (1.0, 2.0, 4.0)
        ],
        unseen=[
            scores(rivals, [[error] * 3, [8.0] * 3, [4.0] * 3], [0.9, 0.95, 1])
            for error in (1, 2, 6)
        ],
    )


def test_the_comparisons_summary_and_table(summary):
    assert summary.mse.sel(case="near", approach="transfer").values.tolist() == [2, 4, 8]
    assert summary.coverage_range.sel(case="near").values == pytest.approx([0.7, 0.9])
    assert table(summary).splitlines()[2:] == [
        "| near | 40 | 10 |  |  | 4 | 10 |  | 80% | 4 |",
        "| unseen |  |  | 8 | 4 | 2 |  | 1.50 | 95% | 2 |",
    ]


def test_the_quoted_numbers(summary):
    by_reservoir = {
        "scratch_mse": [0.8, 0.3, 6.0],
        "best_mse": [0.012345, 0.1, 0.3],
        "best_ridge_mse": [0.1, 0.2, 0.9],
        "reuse_mse": [0.5, 1, 1],
        "best_mu": [3.162e-9, 1, 1],
    }
    sweep = xr.Dataset(
        {name: ("realization", values) for name, values in by_reservoir.items()},
        {"sample": range(7)},
        {"test_length": 1234.5678, "input": "x", "output": "z", "source": r"$\rho$ = 28"}
        | {"target": r"$R_\lambda$ = 117 ($128^3$, stored)"},
    )
    horizon = np.arange(16.0).reshape(2, 2, 2, 2)
    horizons = xr.Dataset(
        {"horizon": (("model", "size", "realization", "start"), horizon)},
        {"model": ["esn", "rom"], "size": [10, 500]},
        {"lyapunov_exponent": 0.07431, "lyapunov_error": 1e-3, "training": 5, "modes": 3}
        | {"system": "charney_devore"},
    )
    lasting = np.array([[1, 4, 2], [2, 1, 5]], float)[None, ..., None]
    adapted = xr.Dataset(
        {"horizon": (("realization", "length", "approach", "start"), lasting)},
        {"length": [1, 15], "approach": ["scratch", "reuse", "transfer"]},
    )
    quoted = json.loads(
        numbers(sweep_a=sweep, horizons_b=horizons, adaptation_c=adapted, comparison=summary)
    )
    expected = {
        "sweep_a": {"gain": "20", "least_gain": "3", "most_gain": "64.8", "ridge_gain": "3"}
        | {"shown_mu": "3.16e-09", "shown_mse": "0.0123", "shown_scratch": "0.8"}
        | {"shown_reuse": "0.5", "samples": "7", "reservoirs": "3", "test_length": "1235"}
        | {"source": "ρ = 28", "target": "Rλ = 117 (128³, stored)"},
        "horizons_b": {"esn": "5.5", "rom": "13.5", "size": "500", "lyapunov_exponent": "0.0743"},
        "adaptation_c": {"best": "2.5", "length": "15", "worst": "0.5"},
        "comparison": {"near": "10", "least_coverage": "80", "most_coverage": "95"},
    }
    for name, values in expected.items():
        assert {key: quoted[f"{name}.{key}"] for key in values} == values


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
