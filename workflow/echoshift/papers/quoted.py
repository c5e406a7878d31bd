"""What the article's text quotes: measured numbers, rounded for print, and what was run."""

import json
from collections.abc import Callable

import numpy as np
import xarray as xr

from echoshift.papers.naming import as_prose, system_name

Quoted = dict[str, float | str]


def _sweep(sweep: xr.Dataset) -> Quoted:
    gains = sweep.scratch_mse / sweep.best_mse
    return {
        "gain": float(gains.median()),
        "least_gain": float(gains.min()),
        "most_gain": float(gains.max()),
        "ridge_gain": float((sweep.best_ridge_mse / sweep.best_mse).median()),
        "shown_mu": float(sweep.best_mu[0]),
        "shown_mse": float(sweep.best_mse[0]),
        "shown_scratch": float(sweep.scratch_mse[0]),
        "shown_reuse": float(sweep.reuse_mse[0]),
        "samples": sweep.sizes["sample"],
        "reservoirs": sweep.sizes["realization"],
        "test_length": sweep.attrs["test_length"],
    } | {key: as_prose(sweep.attrs[key]) for key in ("input", "output", "source", "target")}


def _flow(flow: xr.Dataset) -> Quoted:
    means = dict(zip(flow.quantity.values, flow["mean"].values, strict=True))
    return means | {key: flow.attrs[key] for key in ("grid", "viscosity", "forcing")}


def _horizons(result: xr.Dataset) -> Quoted:
    largest = result.horizon.isel(size=-1).mean(["realization", "start"])
    settings = {
        key: result.attrs[key]
        for key in ("lyapunov_exponent", "lyapunov_error", "training", "modes")
    }
    counts = {
        "system": system_name(result),
        "size": result["size"].values[-1],
        **{f"{d}s": result.sizes[d] for d in ("realization", "start")},
    }
    return dict(zip(largest.model.values, largest.values, strict=True)) | settings | counts


def _adaptation(result: xr.Dataset) -> Quoted:
    means = result.horizon.mean(["realization", "start"])
    ratio = means.sel(approach="transfer") / means.sel(approach=["scratch", "reuse"]).max(
        "approach"
    )
    return {
        "best": float(ratio.max()),
        "length": float(ratio.idxmax()),
        "worst": float(ratio.min()),
    }


def _comparison(summary: xr.Dataset) -> Quoted:
    errors = summary.mse.median("seed")
    gains = (errors.sel(approach="paper") / errors.sel(approach="transfer")).dropna("case")
    coverage = 100 * summary.coverage
    edges = {"least_coverage": float(coverage.min()), "most_coverage": float(coverage.max())}
    rounded = (float(f"{gain:.3g}") for gain in gains.values)
    return {**dict(zip(gains.case.values, rounded, strict=True)), **edges}


_KINDS: dict[str, Callable[[xr.Dataset], Quoted]] = {
    "sweep": _sweep,
    "flow": _flow,
    "horizons": _horizons,
    "adaptation": _adaptation,
    "comparison": _comparison,
    "similarity": lambda result: {"correlation": float(result.rank_correlation)},
}


def _printed(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return f"{value:.0f}" if np.isfinite(value) and abs(value) >= 100 else f"{value:.3g}"


def numbers(**results: xr.Dataset) -> str:
    """JSON, with keys such as sweep_lorenz32.gain. Each result is named KIND or KIND_NAME."""
    found = {
        f"{name}.{key}": _printed(value)
        for name, result in results.items()
        if (kind := name.partition("_")[0]) in _KINDS
        for key, value in _KINDS[kind](result).items()
    }
    return json.dumps(found, indent=2, ensure_ascii=False) + "\n"
