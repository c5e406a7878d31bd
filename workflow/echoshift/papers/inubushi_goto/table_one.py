"""Inubushi & Goto's Table I."""

import xarray as xr

from echoshift.papers.inubushi_goto.flow_statistics import SYMBOLS
from echoshift.papers.tables import markdown, with_error


def table_one(**flows: xr.Dataset) -> str:
    """The paper's Table I from our runs, and the health of each member."""
    statistics, health = [], []
    for name, flow in flows.items():
        attributes, members = flow.attrs, flow.sizes["member"]
        setting = (
            f"{attributes['grid']}³",
            f"{attributes['viscosity']:g}",
            f"{attributes['forcing']:g}",
        )
        means = map(with_error, flow["mean"].values, flow.error.values)
        extent = f"{members} × {attributes['duration']:g}", attributes["origin"]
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
    header = ["Series", "n³", "ν", "Forcing", "Mean Δt", *SYMBOLS, "Members × time", "Origin"]
    health_header = ["Series", "Member", "⟨k_max η⟩", "Least k_max η", "Budget error / ∫ε"]
    health_header += ["Start against the rest (σ)", "Core-seconds"]
    return markdown(header, statistics) + "\n" + markdown(health_header, health)
