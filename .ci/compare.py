"""Usage: compare.py EXPECTED_RESULTS RESULTS exactly|closely

`closely` is for other builds of the libraries. Their round-off differs, and chaos magnifies that,
so only Lorenz's series, which uses no library, is the same. See docs/clusters.md.
"""

import sys
from pathlib import Path

import numpy as np
import xarray as xr

expected, found = map(Path, sys.argv[1:3])


def both(name):
    pair = (xr.load_dataset(folder / name) for folder in (found, expected))
    return [each.drop_vars(["core_seconds", "solver_commit"], errors="ignore") for each in pair]


if sys.argv[3] == "exactly":
    names = [file.relative_to(found) for file in found.rglob("*.nc")]
    names = [name for name in names if "long" not in str(name)]  # The SLURM route's extra series.
    assert len(names) > 40
    for name in names:
        xr.testing.assert_equal(*both(name))
    print(f"{len(names)} files are identical")
else:
    xr.testing.assert_equal(*both("series/lorenz28.nc"))
    checks = [(f"transfer/lorenz{rho}/sweep.nc", "mse", 1e-3) for rho in (32, 40)]
    checks += [("turbulence/turbulence_source/statistics.nc", "mean", 0.15)]
    checks += [(f"series/{name}.nc", "lyapunov_exponent", 0.2) for name in ("cdv", "ks")]
    for name, variable, tolerance in checks:
        ours, theirs = (
            np.asarray(each.get(variable, each.attrs.get(variable))) for each in both(name)
        )
        gap = abs(ours / theirs - 1).max()
        print(f"{name}: {variable} differs by {gap:.1e}")
        assert gap < tolerance
assert (found / "paper.pdf").stat().st_size
