"""What the article's text quotes: measured numbers, rounded for print, and what was run."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from echoshift.papers.extensions.gains import Case
from echoshift.papers.extensions.recorded import quoted_chaos, quoted_parts
from echoshift.papers.fields.tables import quoted_fields
from echoshift.papers.inubushi_goto import measures
from echoshift.papers.lesjak_doan.tables import mean_horizon
from echoshift.papers.naming import as_prose, system_name
from echoshift.papers.tables import rounded, with_error, with_interval
from echoshift.papers.uncertainty import Estimate, bootstrap
from echoshift.papers.verdicts import VERDICTS

Quoted = dict[str, Any]
_RATIOS = (
    *((rival, "transfer") for rival in ("paper", "filter", "scratch")),
    *((rival, "paper") for rival in ("filter", "filter_transfer")),
    ("paper", "scratch"),
)


def _sweep(sweep: xr.Dataset) -> Quoted:
    gains = sweep.scratch_mse / sweep.best_mse
    return {
        "gain": measures.gain(sweep),
        "least_gain": float(gains.min()),
        "most_gain": float(gains.max()),
        "ridge_gain": measures.gain_over_ridge(sweep),
        "shown_mu": float(sweep.best_mu[0]),
        "shown_mse": float(sweep.best_mse[0]),
        "shown_scratch": float(sweep.scratch_mse[0]),
        "shown_reuse": float(sweep.reuse_mse[0]),
        "samples": sweep.sizes["sample"],
        "reservoirs": sweep.sizes["realization"],
        **{key: f"{sweep.attrs[key]:g}" for key in ("window", "test_length")},
    } | {key: as_prose(str(sweep.attrs[key])) for key in ("input", "output", "source", "target")}


def _flow(flow: xr.Dataset) -> Quoted:
    means = map(with_error, flow["mean"].values, flow.error.values)
    settings = {key: f"{flow.attrs[key]:g}" for key in ("grid", "viscosity", "forcing")}
    return dict(zip(flow.quantity.values, means, strict=True)) | settings


def _horizons(result: xr.Dataset) -> Quoted:
    attributes, largest = result.attrs, result.isel(size=-1)
    return {
        **{model: mean_horizon(largest.sel(model=model)) for model in result.model.values},
        "lyapunov_exponent": with_error(result.lyapunov_exponent, result.lyapunov_error),
        **{key: f"{attributes[key]:g}" for key in ("training", "modes", "threshold")},
        "system": system_name(result),
        "size": int(largest["size"]),
        "members": len(np.unique(result.member)),
        **{f"{d}s": result.sizes[d] for d in ("realization", "start")},
    }


def _adaptation(result: xr.Dataset) -> Quoted:
    means = result.horizon.mean(["realization", "start"])
    rival = means.sel(approach=["scratch", "reuse"]).max("approach")
    ratio = means.sel(approach="transfer") / rival
    length = f"{float(ratio.idxmax()):g}"
    return {"best": float(ratio.max()), "length": length, "worst": float(ratio.min())}


def _comparison(seeds: list[xr.Dataset]) -> Quoted:
    """Keys that begin with "short" are for the shortest window that every method can use."""
    case = Case.of(seeds)
    attributes, usable = case.scores.attrs, case.scores.mse.dropna("rows").rows.values
    found = {"label": case.label, "windows": case.scores.sizes["sample"]}
    found |= {key: int(attributes[key]) for key in ("source_rows", "test_rows")}
    found["coverage"] = f"{100 * float(case.usual.coverage.mean()):.0f}"
    for name, rows in {"": attributes["window_rows"], "short_": min(usable, default=0)}.items():
        time = rows * attributes["interval"]
        found[f"{name}window"] = f"{time:g}"
        found[f"{name}turnovers"] = f"{time / attributes.get('turnover_time', np.nan):.0f}"
        found |= {name + m: case.error(m, rows=rows) for m in case.scores.approach.values}
        found |= {f"{name}{a}_over_{b}": case.error(a, b, rows) for a, b in _RATIOS}
    return found


def _gap(far: list[xr.Dataset], near: list[xr.Dataset]) -> Quoted:
    """The error from the farther source over that from the nearer, on the same windows."""
    both = xr.concat([Case.of(far).scores.mse, Case.of(near).scores.mse], "source")
    usable = both.dropna("rows").rows.values
    return {
        f"gap.{name}{method}": bootstrap(
            lambda errors: np.divide(*np.median(errors, axis=0)),
            both.sel(approach=method, rows=rows).transpose("sample", "source"),
        )
        for name, rows in zip(("short_", ""), (*usable[:1], far[0].window_rows), strict=False)
        for method in ("paper", "paper_reuse", "transfer")
    }


def _similarity(result: xr.Dataset) -> Quoted:
    correlation = Estimate(float(result.rank_correlation), *result.rank_interval.values)
    return {"correlation": correlation, "targets": result.sizes["rho"]}


def _claims(file: Path) -> Quoted:
    """A claim that was tested only with a change to the paper's text is counted apart."""
    claims = json.loads(file.read_bytes())
    groups = {"": False, "conditional.": True}
    found = {"all": len(claims)}
    found["from_supplement"] = sum(claim["paper"] == "Lesjak & Doan" for claim in claims)
    for name, changed in groups.items():
        verdicts = [claim["verdict"] for claim in claims if bool(claim["condition"]) == changed]
        found[f"{name}count"] = len(verdicts)
        found |= {name + each.replace(" ", "_"): verdicts.count(each) for each in VERDICTS}
    return found


_KINDS: dict[str, Callable[[Any], Quoted]] = {
    "sweep": _sweep,
    "flow": _flow,
    "horizons": _horizons,
    "adaptation": _adaptation,
    "comparison": _comparison,
    "similarity": _similarity,
    "claims": _claims,
    "sensor": quoted_parts,
    "forecaster": quoted_parts,
    "chaos": quoted_chaos,
    "fields": quoted_fields,
}


def _printed(key: str, value: Any) -> dict[str, str]:
    """An estimate gives KEY, KEY.interval with its bounds too, and KEY.side of one."""
    if not isinstance(value, Estimate):
        return {key: rounded(value) if isinstance(value, float) else str(value)}
    side = "above" if value.low > 1 else "below" if value.high < 1 else "neither"
    return {key: rounded(value.value), f"{key}.interval": with_interval(value), f"{key}.side": side}


def numbers(**results: Any) -> str:
    """JSON, with keys such as sweep_lorenz32.gain. Each result is named KIND or KIND_NAME."""
    found = {
        f"{name}.{key}": value
        for name, result in results.items()
        for key, value in _KINDS[name.partition("_")[0]](result).items()
    }
    if "comparison_turbulence_middle" in results:
        found |= _gap(results["comparison_turbulence"], results["comparison_turbulence_middle"])
    printed = {k: text for pair in found.items() for k, text in _printed(*pair).items()}
    return json.dumps(printed, indent=2, ensure_ascii=False) + "\n"
