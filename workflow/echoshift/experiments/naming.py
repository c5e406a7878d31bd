"""How figures and tables name a series: always by what was measured."""

import xarray as xr


def origin(series: xr.Dataset) -> str:
    """Whether a DNS series came from the project's library, from this run, or from both."""
    return " and ".join(sorted(set(map(str, series.origin.values)), reverse=True))


def describe(series: xr.Dataset) -> str:
    """A short label, with maths between dollar signs."""
    system = series.attrs["system"]
    if system == "navier_stokes":
        reynolds = float(series.reynolds.mean())
        return rf"$R_\lambda$ = {reynolds:.0f} (${series.attrs['grid']}^3$, {origin(series)})"
    return rf"$\rho$ = {series.attrs['rho']:g}" if system == "lorenz" else str(system)
