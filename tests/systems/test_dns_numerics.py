import logging
from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import simpson

from echoshift.systems.navier_stokes import cpu, diagnostics
from echoshift.systems.navier_stokes.initial import given_velocity, taylor_green
from echoshift.systems.navier_stokes.modes import Modes
from echoshift.systems.navier_stokes.parameters import Parameters
from echoshift.systems.navier_stokes.schemes import FAST, PAPER
from echoshift.systems.navier_stokes.series import simulate
from echoshift.systems.navier_stokes.simulation import Simulation
from echoshift.systems.navier_stokes.stepper import Stepper
from echoshift.systems.sampling import DivergedError
from flows import REFERENCE, reference_field, rough_velocity

SEED = np.random.SeedSequence(0)


def stepped(modes, velocity, scheme, dt, steps, viscosity=0.05, forcing=1.0, **options):
    stepper = Stepper(modes, viscosity, forcing, scheme, **{"precision": "double"} | options)
    stepper.load(velocity, SEED)
    for _ in range(steps):
        stepper.step(lambda speed: dt)
    return stepper.read()


def padded_slope(modes, velocity):
    """P(u × ω), formed on a grid twice as fine, where nothing aliases."""
    k, fine = modes.k, 2 * modes.grid
    vorticity = 1j * np.cross(k, velocity, axis=0)
    product = np.cross(modes.to_grid(velocity, fine), modes.to_grid(vorticity, fine), axis=0)
    slope = modes.from_grid(product)
    return slope - k * (k * slope).sum(axis=0) / np.maximum(modes.squares, 1)


@pytest.mark.parametrize("settings", [{}, {"dt": 0.02, "precision": "double"}, {"scheme": "paper"}])
def test_forced_flow_matches_fluidsim(settings):
    flow = Parameters(32, 0.064, forcing=1, spin_up=0, **settings)
    series = simulate(flow, 6, reference_field(32))
    for time, expected in REFERENCE.items():
        found = series.sel(time=time)
        assert (found.energy.item(), found.dissipation.item()) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("scheme", ["fast", "paper"])
def test_taylor_green_matches_spectraldns(scheme):
    flow = Parameters(32, 0.000625, 0, 0.1, scheme, "double", dt=0.01, spin_up=0)
    end = simulate(flow, 0.1, taylor_green(32)).isel(time=-1)
    assert end.energy.item() == pytest.approx(0.124953117517, abs=1e-11)
    assert end.dissipation.item() / (2 * 0.000625) == pytest.approx(0.375249930801, abs=1e-9)


@pytest.mark.parametrize("scheme", [FAST, PAPER])
def test_convergence_is_of_fourth_order(scheme):
    modes = Modes(32)
    start = given_velocity(modes, reference_field(32))
    coarse, fine, exact = (stepped(modes, start, scheme, 0.4 / n, n) for n in (4, 8, 64))
    order = np.log2(np.linalg.norm(coarse - exact) / np.linalg.norm(fine - exact))
    assert order == pytest.approx(4, abs=0.15)


@pytest.mark.parametrize("grid", [8, 10, 12, 16, 18, 20, 24, 30, 36])
def test_the_papers_dealiasing_equals_zero_padding(grid):
    modes, dt = Modes(grid), 1e-7
    start = rough_velocity(modes)
    slope = (stepped(modes, start, PAPER, dt, 1, viscosity=0, forcing=0) - start) / dt
    expected = padded_slope(modes, start)
    assert abs(slope - expected).max() < 1e-5 * abs(expected).max()


def test_the_fast_schemes_aliases_cancel_within_a_step():
    modes, dt = Modes(16), 1e-7
    start = rough_velocity(modes)
    expected = padded_slope(modes, start)

    def error(scheme):
        slope = (stepped(modes, start, scheme, dt, 1, viscosity=0, forcing=0) - start) / dt
        return abs(slope - expected).max() / abs(expected).max()

    assert error(FAST) < 1e-5
    assert error(replace(FAST, shifts=((0,),) * 4)) > 0.05


def test_the_field_stays_real_and_free_of_divergence():
    simulation = Simulation(Parameters(16, 0.12, spin_up=100))
    state = simulation.start()
    while state.tick < 0:
        state = simulation.advance(state)
    modes, velocity = simulation.modes, state.velocity
    assert abs((modes.k * velocity).sum(axis=0)).max() < 1e-6 * abs(velocity).max()
    assert (
        abs(modes.from_grid(modes.to_grid(velocity)) - velocity).max() < 1e-5 * abs(velocity).max()
    )


def test_the_energy_budget_closes():
    series = simulate(Parameters(16, 0.12, interval=0.02, spin_up=5, precision="double"), 4)
    change = (series.energy[-1] - series.energy[0]).item()
    assert abs(change) > 0.1
    assert simpson(series.energy_input - series.dissipation, x=series.time) == pytest.approx(
        change, abs=1e-4
    )
    assert abs(series.energy_error).max() < 2e-3


def test_the_laminar_flow_has_its_exact_statistics():
    """u = f / (2ν) is steady, with all its energy at |k| = √2."""
    viscosity, forcing = 2.0, 3.0
    end = simulate(Parameters(8, viscosity, forcing, spin_up=10, precision="double"), 0.2).isel(
        time=-1
    )
    energy = (forcing / viscosity) ** 2 / 16
    dissipation, length = 4 * viscosity * energy, 3 * np.pi / 4 / np.sqrt(2)
    expected = {
        "energy": energy,
        "dissipation": dissipation,
        "energy_input": dissipation,
        "integral_length": length,
        "turnover_time": length / np.sqrt(2 * energy / 3),
        "reynolds": energy * np.sqrt(20 / (3 * viscosity * dissipation)),
        "kmax_eta": np.sqrt(2) * 8 / 3 * (viscosity**3 / dissipation) ** 0.25,
    }
    assert {name: end[name].item() for name in expected} == pytest.approx(expected, rel=1e-5)
    assert end.spectrum.values == pytest.approx([0, energy, 0, 0, 0], abs=1e-6)


def test_the_vorticity_slice_is_the_curl_at_z_zero():
    modes = Modes(12)
    velocity = rough_velocity(modes)
    curl = modes.to_grid(1j * np.cross(modes.k, velocity, axis=0))[..., 0]
    assert diagnostics.vorticity_slice(modes, velocity) == pytest.approx(
        np.linalg.norm(curl, axis=0), rel=1e-5
    )


def test_threads_change_no_bit(monkeypatch):
    monkeypatch.setattr(cpu, "POINTS_PER_THREAD", 1)
    modes = Modes(20)
    start = rough_velocity(modes)
    one, three = (stepped(modes, start, FAST, 0.01, 5, threads=n) for n in (1, 3))
    assert np.array_equal(one, three)


def test_an_unstable_adaptive_step_goes_back_and_recovers(caplog):
    flow = Parameters(32, 0.005, forcing=2, interval=1, spin_up=0)
    with caplog.at_level(logging.WARNING):
        bold = simulate(replace(flow, courant=12), 6, 3 * reference_field(32))
    assert bold.retreats > 0
    assert "going back to t =" in caplog.text
    assert list(bold.time) == [0, 1, 2, 3, 4, 5, 6]
    careful = simulate(flow, 1, 3 * reference_field(32))
    assert bold.energy[1].item() == pytest.approx(careful.energy[1].item(), rel=0.02)


def test_an_unstable_fixed_step_is_an_error():
    with pytest.raises(DivergedError, match=r"t = -\d.*dt = 0.2 is probably too long"):
        simulate(Parameters(32, 0.064, dt=0.2), 1)


def test_members_are_independent_and_repeatable():
    flow = Parameters(16, 0.12, coarse_spin_up=2, spin_up=2)
    first, again, other = (simulate(replace(flow, member=m), 1).energy for m in (0, 0, 1))
    assert np.array_equal(first, again)
    assert abs(first - other).max() > 0.01
