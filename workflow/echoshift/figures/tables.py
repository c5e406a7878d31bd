"""Tables, as Markdown."""

from collections.abc import Iterable, Sequence
from math import floor, log10

import xarray as xr

QUANTITY_NAMES = "⟨Rλ⟩", "⟨T⟩", "⟨K⟩", "⟨ε⟩", "⟨k_max η⟩"

SYSTEMS = {"charney_devore": "Charney-DeVore", "kuramoto_sivashinsky": "Kuramoto-Sivashinsky"}
MODELS = {"rom": "reduced model", "esn": "ESN", "hybrid_a": "hybrid A", "hybrid_b": "hybrid B"}


def forecaster_name(result: xr.Dataset) -> str:
    facts = result.attrs
    system = {"charney_devore": "CDV", "kuramoto_sivashinsky": "KS"}.get(
        facts["system"], facts["system"]
    )
    return f"{system} {MODELS[facts['model']]}" + (
        f", {facts['modes']} modes" if facts["modes"] else ""
    )


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(map(str, line)) + " |\n" for line in lines)


def with_error(mean: float, error: float) -> str:
    """The mean, to the first digit that its error leaves uncertain.

    >>> with_error(35.04, 0.26), with_error(0.7012, 0.0041)
    ('35.0 ± 0.3', '0.701 ± 0.004')
    """
    digits = max(0, -floor(log10(error))) if error > 0 else 3
    return f"{mean:.{digits}f} ± {error:.{digits}f}"


def table_one(**flows: xr.Dataset) -> str:
    """The paper's Table I from our runs, and the health of each member."""
    statistics, health = [], []
    for name, flow in flows.items():
        facts, members = flow.attrs, flow.sizes["member"]
        setting = f"{facts['grid']}³", f"{facts['viscosity']:g}", f"{facts['forcing']:g}"
        means = map(with_error, flow["mean"].values, flow.error.values)
        extent = f"{members} × {facts['duration']:g}", facts["origin"]
        statistics.append([name, *setting, f"{float(flow.mean_step):.2g}", *means, *extent])
        for member in range(members):
            run = {
                key: float(values[member])
                for key, values in flow.items()
                if "member" in values.dims
            }
            resolution = f"{run['mean_kmax_eta']:.2f}", f"{run['least_kmax_eta']:.2f}"
            checks = f"{run['budget_error']:+.1e}", f"{run['opening_score']:.1f}"
            health.append([name, member, *resolution, *checks, f"{run['core_seconds']:.0f}"])
    header = [
        "Series",
        "n³",
        "ν",
        "Forcing",
        "Mean Δt",
        *QUANTITY_NAMES,
        "Members × time",
        "Origin",
    ]
    health_header = ["Series", "Member", "⟨k_max η⟩", "Least k_max η", "Budget error / ∫ε"]
    health_header += ["Start against the rest (σ)", "Core-seconds"]
    return markdown(header, statistics) + "\n" + markdown(health_header, health)
