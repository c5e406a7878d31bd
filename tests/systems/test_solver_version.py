"""The solver's numbers may change only together with SOLVER_VERSION."""

import pytest

from echoshift.systems.navier_stokes.parameters import SOLVER_VERSION, Parameters
from echoshift.systems.navier_stokes.series import simulate

# K, ε, Rλ, T, E(5) and the steps at t = 1. Never edit an entry: add one for the new version.
RECORDED = {
    1: {
        "fast": [1.783276340176, 1.229388171138, 10.38170087778, 1.515531863705,
                 4.163292400254e-4, 15],
        "paper": [1.783389968041, 1.229438214435, 10.38215108016, 1.515489809682,
                  4.161701059545e-4, 180],
    }
}  # fmt: skip


@pytest.mark.parametrize(
    ("scheme", "precision", "round_off"),
    [("fast", "double", 1e-11), ("paper", "double", 1e-11), ("fast", "single", 1e-5)],
)
def test_the_numbers_are_those_of_this_version(scheme, precision, round_off):
    flow = Parameters(16, 0.16, scheme=scheme, precision=precision, spin_up=0.4, coarse_spin_up=0.4)
    end = simulate(flow, 1).isel(time=-1, wavenumber=5)
    names = "energy", "dissipation", "reynolds", "turnover_time", "spectrum", "steps"
    expected = pytest.approx(RECORDED[SOLVER_VERSION][scheme], rel=round_off, abs=0)
    assert [float(end[name]) for name in names] == expected, "raise SOLVER_VERSION"
