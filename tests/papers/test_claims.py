"""Every verdict can go both ways, and is given only at the papers' settings."""

import json
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
import yaml

from echoshift.papers import uncertainty
from echoshift.papers.claims import judge
from echoshift.papers.inubushi_goto.sweep import aggregate
from echoshift.papers.inubushi_goto.transfer import transfer_rates
from echoshift.papers.quoted import numbers
from echoshift.planning.config import normalised

ROOT = Path(__file__).parents[2]
RATES = transfer_rates(1e-14, 1e4, 1)


def config(text="{}"):
    schema = ROOT / "workflow/schemas/config.schema.yaml"
    return normalised(yaml.safe_load(text), ROOT / "config/config.yaml", schema)


def errors(best, others=100.0, reuse=200.0):
    curve = np.where(best == RATES, 1.0, others)
    curve[-1] = reuse
    return xr.DataArray([curve], {"mu": RATES}, ("realization", "mu"))[[0] * 6]


def sweep(curve, spread=1.0):
    """41 windows, whose errors scatter by 0.1%; by `spread` times that except at μ = 0."""
    scatter = xr.DataArray(np.linspace(-1e-3, 1e-3, 41), dims="sample")
    mse = curve * (1 + scatter * xr.where(curve.mu == 0, 1, spread))
    mse = mse.transpose("realization", "sample", "mu")
    names = ["input", "output", "source", "source_length", "target", "window", "test_length"]
    stage = xr.Dataset({"memory_of_start": 0}, attrs=dict.fromkeys(names, 1))
    return aggregate(
        [xr.Dataset({"realization_mse": mse, "ridge_mse": mse, "weights": 0})], stage, stage
    )


def single(mu):
    return xr.Dataset({"best_mu": (("realization", "sample"), np.full((6, 6), mu))})


def flow(grid, viscosity, forcing, reynolds, turnover, error=1e-3):
    means = xr.DataArray([reynolds, turnover], dims="quantity")
    return xr.Dataset(
        {"mean": means, "error": error * means, "steps": ("member", [1])},
        {"quantity": ["reynolds", "turnover_time"]},
        {"grid": grid, "viscosity": viscosity, "forcing": forcing, "duration": 100},
    )


def convergence(error_at_100):
    length = np.array([25, 100, 400])
    error = ("average", "length"), [error_at_100 * np.sqrt(100 / length)]
    return xr.Dataset(
        {"error": error}, {"average": ["⟨r v⟩"], "length": length}, {"turnover_time": 0.5}
    )


def horizons(scatter, **by_size):
    values = np.array(list(by_size.values()))[..., None, None] * np.tile(
        [[1 - scatter], [1 + scatter]], (20, 1)
    )
    return xr.Dataset(
        {"horizon": (("model", "size", "realization", "start"), values)}, {"model": list(by_size)}
    )


def results(as_claimed):
    if as_claimed:
        turbulent = errors(0.1).where(RATES != 1, 2)
        sweeps = sweep(errors(1e-8)), sweep(errors(1e-8)), sweep(turbulent)
        forecasts = horizons(0.1, esn=[1, 4], hybrid_a=[2, 4], hybrid_b=[3, 5], rom=[1, 1])
    else:
        useless = errors(1e3, others=2, reuse=1.2).where(RATES != 0, 1.5)
        sweeps = [sweep(useless, spread=3)] * 3
        forecasts = horizons(0.3, esn=[2, 4], hybrid_a=[1, 2], hybrid_b=[1, 2], rom=[3, 3])
    factor = 1 if as_claimed else 1.2
    return {
        **dict(zip(["sweep_lorenz32", "sweep_lorenz40", "sweep_turbulence"], sweeps, strict=True)),
        "single_lorenz32": single(1e-9 if as_claimed else 1e-7),
        "single_turbulence": single(1e-2 if as_claimed else 1e-5),
        "flow_a": flow(32, 0.064, 2, 35 * factor, 0.7 * factor),
        "flow_b": flow(32, 0.064, 1, 35 / factor, 0.7 / factor),
        "flow_c": flow(128, 0.008, 2, 120 * factor, 0.5 / factor),
        "convergence_turbulence": convergence(0.3 if as_claimed else 0.02),
        **{f"horizons_{name}": forecasts for name in ("cdv", "ks19", "ks29")},
    }


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(uncertainty, "RESAMPLES", 30)


@pytest.mark.parametrize("verdict", ["reproduced", "not reproduced"])
def test_every_verdict_can_go_both_ways(verdict):
    claims = json.loads(judge(config(), **results(verdict == "reproduced")))
    assert [claim["verdict"] for claim in claims] == [verdict] * 30


def test_the_measures_have_their_exact_values():
    ours = [claim["ours"] for claim in json.loads(judge(config(), **results(True)))]
    assert ours[:7] == pytest.approx([100, 100, 1e-8, 100, 1e-9, 100, 2], abs=0, rel=1e-9)
    scatter = 0.1 * (40 / 39) ** 0.5
    assert ours[13:22] == pytest.approx([0.1, 50, 1e-2, 20_000, 1.25, 2, 1, 5, scatter])


def test_an_interval_across_a_bound_is_inconclusive():
    tied = horizons(0.1, esn=[1, 1], hybrid_a=[2, 4], hybrid_b=[3, 4], rom=[1, 1])
    tied.horizon[2] = tied.horizon[2, :, ::-1].values  # B wins in one half, and A in the other.
    close = {
        "flow_b": flow(32, 0.064, 1, 35, 0.7, error=0.05),
        "convergence_turbulence": convergence(0.1),
        "horizons_cdv": tied,
    }
    claims = json.loads(judge(config(), **results(True) | close))
    unsettled = [i for i, claim in enumerate(claims) if claim["verdict"] == "inconclusive"]
    assert unsettled == [7, 8, 16, 17]
    assert claims[16]["interval"] == pytest.approx([200, 20_000])


def test_what_needs_a_changed_force_is_counted_apart(tmp_path):
    (file := tmp_path / "claims.json").write_text(judge(config(), **results(True)))
    counts = json.loads(numbers(claims=file))
    assert (counts["claims.reproduced"], counts["claims.conditional.reproduced"]) == ("22", "8")


def test_a_missing_result_is_not_tested():
    assert {claim["verdict"] for claim in json.loads(judge(config()))} == {"not tested"}


@pytest.mark.parametrize(
    ("change", "untested", "note"),
    [
        ("series: {lorenz32: {rho: 60}}", range(5), "target rho 60, not 32"),
        ("series: {lorenz32: {rho: null}}", range(5), "target rho 28, not 32"),
        ("series: {lorenz28: {sigma: 16}}", range(7), "source sigma 16, not 10"),
        ("transfer: {experiments: {lorenz40: {samples: 9}}}", [5, 6], "9, not at least 100"),
        ("series: {turbulence_source: {grid: 16}}", range(13, 17), "source grid 16, not 32"),
        ("series: {turbulence_target: {forcing: 1}}", range(13, 16), "forcing 1, not 2"),
        ("transfer: {reservoir: {size: 30}}", [*range(7), *range(13, 17)], "size 30, not 100"),
        ("transfer: {mu: {lowest: 1e-9}}", [*range(7), *range(13, 16)], "not at most 1e-12"),
        ("series: {cdv: {gamma: 0.19}}", range(17, 22), "gamma 0.19, not 0.2"),
        ("series: {cdv: {members: 1}}", range(17, 22), "members 1, not at least 10"),
        ("forecast: {experiments: {ks19: {modes: 9}}}", range(22, 26), "modes 9, not 19"),
        ("forecast: {sizes: [100, 500]}", range(17, 30), "largest size 500"),
        ("forecast: {experiments: {ks29: {models: {esn: {noise: 1}}}}}", range(26, 30), "noise 1"),
        ("series: {lorenz32: {seed: 1, beta: 2.6667}}", [], ""),
    ],
)
def test_off_the_papers_settings_a_claim_is_not_tested(change, untested, note):
    claims = json.loads(judge(config(change), **results(True)))
    assert [i for i, claim in enumerate(claims) if claim["verdict"] != "reproduced"] == [*untested]
    for index in untested:
        assert (claims[index]["verdict"], claims[index]["ours"]) == ("not tested", None)
        assert note in claims[index]["note"]
