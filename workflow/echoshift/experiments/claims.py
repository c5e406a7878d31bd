"""The papers' checkable claims, each with a criterion that the results can fail.

A criterion restates a paper's words as a range, and does not depend on what we measured.
Where there are several reservoirs, the measure is the median over them.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, sqrt

import numpy as np
import xarray as xr

TRANSFER, HYBRID = "Inubushi & Goto", "Lesjak & Doan"
_TABLE_ONE = {(32, 0.064): ("source", 35, 0.7), (128, 0.008): ("target", 120, 0.5)}
_PAPER_DATA = {"source_length": 3000, "window": 50, "test_length": 2000}


@dataclass(frozen=True)
class Claim:
    paper: str
    statement: str
    theirs: str
    measure: str
    low: float
    high: float
    ours: float | None
    note: str = ""

    def verdict(self) -> str:
        if self.ours is None:
            return "not tested"
        within = self.low * (1 - 1e-9) <= self.ours <= self.high * (1 + 1e-9)
        return "reproduced" if within else "not reproduced"

    def criterion(self) -> str:
        if self.high == inf:
            return f"{self.measure} ≥ {self.low:.4g}"
        return f"{self.measure} from {self.low:.3g} to {self.high:.3g}"


def _median(values: xr.DataArray) -> float:
    return float(np.median(values))


def _median_rate(rates: xr.DataArray) -> float:
    """One of the rates themselves, as they span many decades and may be 0 or ∞."""
    return float(np.quantile(rates, 0.5, method="lower"))


def _gain_at(sweep: xr.Dataset, mu: float) -> float | None:
    if not np.isclose(sweep.mu, mu, atol=0).any():
        return None
    errors = sweep.realization_mse.sel(mu=mu, method="nearest").median("sample")
    return _median(sweep.scratch_mse / errors)


def _narrowing(sweep: xr.Dataset) -> float:
    spread = sweep.realization_mse.quantile(0.75, "sample") - sweep.realization_mse.quantile(
        0.25, "sample"
    )
    return _median(spread.sel(mu=0, drop=True) / spread.sel(mu=sweep.best_mu))


def _lorenz(sweeps: dict[str, xr.Dataset], singles: dict[str, xr.Dataset]) -> Iterator[Claim]:
    near, far, single = sweeps.get("lorenz32"), sweeps.get("lorenz40"), singles.get("lorenz32")
    yield Claim(
        TRANSFER,
        "ρ = 32: transfer lowers the error",
        "by an order of magnitude",
        "gain at the best μ",
        round(sqrt(10), 2),
        inf,
        _median(near.scratch_mse / near.best_mse) if near else None,
    )
    yield Claim(
        TRANSFER,
        "ρ = 32: there is a best μ",
        "1e-9 to 1e-6",
        "best μ",
        1e-9,
        1e-6,
        _median_rate(near.best_mu) if near else None,
    )
    yield Claim(
        TRANSFER,
        "ρ = 32: the dispersion shrinks",
        "reduced",
        "narrowing of the quartiles",
        1,
        inf,
        _narrowing(near) if near else None,
    )
    yield Claim(
        TRANSFER,
        "ρ = 32: one sample estimates the best μ",
        "1e-11 to 1e-8",
        "best μ",
        1e-11,
        1e-8,
        _median_rate(single.mse.idxmin("mu")) if single else None,
    )
    yield Claim(
        TRANSFER,
        "ρ = 40: transfer still helps",
        "at μ ≈ 1e-8",
        "gain at μ = 1e-8",
        1,
        inf,
        _gain_at(far, 1e-8) if far else None,
    )
    yield Claim(
        TRANSFER,
        "ρ = 40: simple transfer fails",
        "ineffective",
        "error at μ = ∞ over μ = 0",
        1,
        inf,
        _median(far.reuse_mse / far.scratch_mse) if far else None,
    )


def _table_one(flows: dict[str, xr.Dataset]) -> Iterator[Claim]:
    for setting, (role, reynolds, turnover) in _TABLE_ONE.items():
        found = {
            float(flow.attrs["forcing"]): flow["mean"]
            for flow in flows.values()
            if (flow.attrs["grid"], flow.attrs["viscosity"]) == setting
        }
        forces = {2.0: "twice the printed force"}
        if role == "source":
            forces[1.0] = "the printed force"
        for forcing, force in forces.items():
            means = found.get(forcing)
            for name, symbol, theirs in (
                ("reynolds", "⟨Rλ⟩", reynolds),
                ("turnover_time", "⟨T⟩", turnover),
            ):
                ours = None if means is None else float(means.sel(quantity=name))
                statement = f"Table I, {role} flow, with {force}"
                yield Claim(
                    TRANSFER, statement, f"{theirs:g}", symbol, 0.9 * theirs, 1.1 * theirs, ours
                )


def _turbulence(
    sweep: xr.Dataset | None, single: xr.Dataset | None, convergence: xr.Dataset | None
) -> Iterator[Claim]:
    note = ""
    if sweep:
        full = sweep.sizes["sample"] >= 20 and all(
            sweep.attrs[k] >= v for k, v in _PAPER_DATA.items()
        )
        extent = f"{sweep.sizes['sample']} windows, test length {sweep.attrs['test_length']:g}"
        note = "" if full else f"On less data than the paper's: {extent}."
    yield Claim(
        TRANSFER,
        "Turbulence: a large μ is best",
        "1e-2 to 1",
        "best μ",
        1e-2,
        1,
        _median_rate(sweep.best_mu) if sweep else None,
        note,
    )
    yield Claim(
        TRANSFER,
        "Turbulence: transfer lowers the error",
        "much, at μ ≈ 1",
        "gain at μ = 1",
        2,
        inf,
        _gain_at(sweep, 1) if sweep else None,
        note,
    )
    yield Claim(
        TRANSFER,
        "Turbulence: one sample estimates the best μ",
        "1e-4 to 1e-1",
        "best μ",
        1e-4,
        0.1,
        _median_rate(single.mse.idxmin("mu")) if single else None,
    )
    needed = None
    if convergence:
        errors = convergence.error.sel(average="⟨r v⟩")[-3:]  # Where they fall as 1/√length.
        needed = float(
            (errors.length * (errors / 0.05) ** 2).mean() / convergence.attrs["turnover_time"]
        )
    yield Claim(
        TRANSFER,
        "Turbulence: the averages converge slowly",
        "thousands of turnover times",
        "turnover times for an error of 0.05",
        1000,
        inf,
        needed,
    )


def _hybrid(name: str, result: xr.Dataset | None) -> Iterator[Claim]:
    found: dict[str, float] = {}
    if result:
        means = result.horizon.mean(["realization", "start"])
        esn, a, b, rom = (
            means.sel(model=each).values for each in ("esn", "hybrid_a", "hybrid_b", "rom")
        )
        by_reservoir = result.horizon.mean("start")
        scatter = by_reservoir.std("realization") / by_reservoir.mean("realization")
        found["longest"] = (b / np.maximum(a, esn)).min()
        found["small"], found["large"], found["rom"] = (
            a[0] / esn[0],
            a[-1] / esn[-1],
            b[-1] / rom[-1],
        )
        found["robust"] = float(scatter.sel(model=["esn", "hybrid_a", "hybrid_b"]).median())
    claims = {
        "longest": (
            "hybrid B lasts longest",
            "longest",
            "least B / next best, over sizes",
            0.95,
            inf,
        ),
        "small": ("hybrid A beats a small ESN", "better", "A / ESN, smallest size", 1, inf),
        "large": (
            "hybrid A matches a large ESN",
            "similar",
            "A / ESN, largest size",
            0.75,
            1 / 0.75,
        ),
        "rom": ("a hybrid beats its reduced model", "better", "B / ROM, largest size", 1, inf),
        "robust": ("the reservoir's draw matters little", "robust", "relative scatter", 0, 0.2),
    }
    for key, (statement, theirs, measure, low, high) in claims.items():
        if key != "large" or name == "cdv":
            yield Claim(HYBRID, f"{name}: {statement}", theirs, measure, low, high, found.get(key))


def judge(**results: xr.Dataset) -> str:
    """JSON. Each result is named KIND_NAME, as in sweep_lorenz32; a missing one is "not tested"."""

    def of_kind(kind: str) -> dict[str, xr.Dataset]:
        return {k.partition("_")[2]: v for k, v in results.items() if k.startswith(f"{kind}_")}

    sweeps, singles, flows = of_kind("sweep"), of_kind("single"), of_kind("flow")
    target = flows.get("turbulence_target")
    at_scale = bool(target and (target.attrs["grid"], target.attrs["viscosity"]) == (128, 0.008))
    turbulent = [each.get("turbulence") if at_scale else None for each in (sweeps, singles)]
    claims = [*_lorenz(sweeps, singles), *_table_one(flows)]
    claims += _turbulence(turbulent[0], turbulent[1], results.get("convergence_turbulence"))
    for name in ("cdv", "ks19", "ks29"):
        claims += _hybrid(name, results.get(f"horizons_{name}"))
    rows = [
        {
            "paper": claim.paper,
            "claim": claim.statement,
            "theirs": claim.theirs,
            "ours": claim.ours
            if claim.ours is None or np.isfinite(claim.ours)
            else str(claim.ours),
            "ours_text": "–" if claim.ours is None else f"{claim.ours:.3g}",
            "criterion": claim.criterion(),
            "verdict": claim.verdict(),
            "note": claim.note,
        }
        for claim in claims
    ]
    return json.dumps(rows, indent=2, ensure_ascii=False) + "\n"
