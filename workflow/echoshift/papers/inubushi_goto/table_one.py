"""Inubushi & Goto's Table I from our runs, and the health of each member."""

import xarray as xr

from echoshift.papers.inubushi_goto.flow_statistics import SYMBOLS
from echoshift.papers.tables import markdown, with_error


def _in_order(flows: dict[str, xr.Dataset]) -> list[xr.Dataset]:
    return sorted(flows.values(), key=lambda flow: (flow.attrs["grid"], flow.attrs["forcing"]))


def _setting(flow: xr.Dataset) -> list[str]:
    return "{grid}³ {viscosity:g} {forcing:g}".format(**flow.attrs).split()


def table_one(**flows: xr.Dataset) -> str:
    rows = [
        [
            *_setting(flow),
            f"{float(flow.mean_step):.2g}",
            *map(with_error, flow["mean"].values, flow.error.values),
            f"{flow.sizes['member']} × {flow.attrs['duration']:g}",
            flow.attrs["origin"],
        ]
        for flow in _in_order(flows)
    ]
    return markdown(["n³", "ν", "A", "Mean Δt", *SYMBOLS, "Members × time", "Origin"], rows)


def member_checks(**flows: xr.Dataset) -> str:
    columns = {
        "⟨kₘₐₓη⟩": ("mean_kmax_eta", ".2f"),
        "Least kₘₐₓη": ("least_kmax_eta", ".2f"),
        "Budget error / ∫ε": ("budget_error", "+.1e"),
        "Start against the rest (σ)": ("opening_score", ".1f"),
        "Core-seconds": ("core_seconds", ".0f"),
    }
    rows = [
        [*_setting(flow), member, *(format(flow[n].values[member], f) for n, f in columns.values())]
        for flow in _in_order(flows)
        for member in range(flow.sizes["member"])
    ]
    return markdown(["n³", "ν", "A", "Member", *columns], rows)
