"""Independent DNS runs, gathered into one series."""

import numpy as np
import xarray as xr

_OF_EACH_MEMBER = {
    "solver_commit": "commit of the solver",
    "processor": "processor of the machine that computed it",
    "device": "device that computed it",
    "core_seconds": "processor time in seconds, with the spin-up",
    "retreats": "times that the step was shortened after an instability",
}


def gather(members: list[xr.Dataset], stored: list[bool]) -> xr.Dataset:
    """Stack runs along `member`, and record which of them came from the library."""
    series = xr.concat(members, "member", data_vars="all", join="exact", combine_attrs="override")
    series.coords["member"] = "member", np.arange(len(members)), {"long_name": "independent run"}
    series.attrs.pop("member")
    for name, long_name in _OF_EACH_MEMBER.items():
        series[name] = "member", [run.attrs[name] for run in members], {"long_name": long_name}
        series.attrs.pop(name)
    origins = ["stored" if was_stored else "computed" for was_stored in stored]
    series["origin"] = "member", origins, {"long_name": "stored with the project, or computed here"}
    return series
