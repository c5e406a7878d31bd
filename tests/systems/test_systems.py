import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.stats import ortho_group

from echoshift.models.pod import lifted, pod
from echoshift.papers.lesjak_doan.protocol import Setup
from echoshift.systems import charney_devore, kuramoto_sivashinsky, lorenz
from echoshift.systems.sampling import DivergedError


def solved(slope, start, time, method="DOP853"):
    return solve_ivp(lambda _, u: slope(u), (0, time), start, method, rtol=1e-11, atol=1e-12).y[
        :, -1
    ]


def test_lorenz_follows_its_equations():
    states = lorenz.simulate(2, rho=32).to_dataarray().values[:, 0]

    def slope(u):
        return 10 * (u[1] - u[0]), u[0] * (32 - u[2]) - u[1], u[0] * u[1] - 8 / 3 * u[2]

    assert states[:, -1] == pytest.approx(solved(slope, states[:, 0], 2), abs=1e-6)


def test_charney_devore_follows_the_supplement():
    b, root, pi = 0.5, np.sqrt(2), np.pi
    a1, a2 = (
        8 * root * m**2 * (b**2 + m**2 - 1) / (pi * (4 * m**2 - 1) * (b**2 + m**2)) for m in (1, 2)
    )
    b1, b2 = (1.25 * b**2 / (b**2 + m**2) for m in (1, 2))
    d1, d2 = (64 * root / (15 * pi) * (b**2 - m**2 + 1) / (b**2 + m**2) for m in (1, 2))
    s1, s2 = (0.2 * 4 * root * m * b / (pi * (4 * m**2 - 1)) for m in (1, 2))
    g1, g2 = (0.2 * 4 * root * m**3 * b / (pi * (4 * m**2 - 1) * (b**2 + m**2)) for m in (1, 2))

    def slope(u):
        u1, u2, u3, u4, u5, u6 = u
        return (
            s1 * u3 - 0.1 * (u1 - 0.95),
            -(a1 * u1 - b1) * u3 - 0.1 * u2 - d1 * u4 * u6,
            (a1 * u1 - b1) * u2 - g1 * u1 - 0.1 * u3 + d1 * u4 * u5,
            s2 * u6 - 0.1 * (u4 + 0.76095) + 16 * root / (5 * pi) * (u2 * u6 - u3 * u5),
            -(a2 * u1 - b2) * u6 - 0.1 * u5 - d2 * u4 * u3,
            (a2 * u1 - b2) * u5 - g2 * u4 - 0.1 * u6 + d2 * u4 * u2,
        )

    start = np.array([0.9, 0.1, -0.2, -0.4, 0.1, 0.3])
    found = charney_devore.dynamics(interval=5, dt=0.01)(start[None])[0]
    assert found == pytest.approx(solved(slope, start, 5), abs=1e-7)


def test_kuramoto_sivashinsky_converges_to_its_equation_at_fourth_order():
    k, x = 2 * np.pi * np.fft.rfftfreq(32, 22 / 32), 2 * np.pi * np.arange(32) / 32

    def slope(u):
        return np.fft.irfft((k**2 - k**4) * np.fft.rfft(u) - 0.5j * k * np.fft.rfft(u**2))

    start = np.cos(x) + np.sin(2 * x + 1)
    exact = solved(slope, start, 4)
    errors = [
        abs(kuramoto_sivashinsky.dynamics(4, dt, 22, 32)(start[None])[0] - exact).max()
        for dt in (1 / 128, 1 / 256)
    ]
    assert errors[1] < 1e-7
    assert np.log2(errors[0] / errors[1]) == pytest.approx(4, abs=0.4)


@pytest.mark.parametrize("module", [charney_devore, kuramoto_sivashinsky])
def test_with_every_mode_the_reduced_model_is_the_full_one(module):
    system = module.dynamics()
    size = len(system.constant)
    run = system.trajectories(0.1 * np.random.default_rng(0).normal(size=(1, size)), 600)[:, 0]
    for basis in (pod(run, size)[0], ortho_group.rvs(size, random_state=0)):
        assert lifted(system.galerkin(basis), basis)(run[:-1]) == pytest.approx(run[1:], abs=1e-10)
    basis = pod(run, size // 4)[0]
    assert abs(lifted(system.galerkin(basis), basis)(run[:-1]) - run[1:]).max() > 1e-3


@pytest.mark.parametrize(
    ("module", "expected"), [(charney_devore, 0.0236), (kuramoto_sivashinsky, 0.0745)]
)
def test_lyapunov_exponents(module, expected):
    series = module.simulate(1000, interval=0.5)
    assert series.chaotic
    assert series.lyapunov_exponent == pytest.approx(expected, rel=0.1)


def test_a_decaying_flow_has_its_linear_rate():
    """At L = 5 the slowest decay, apart from the conserved mean, is k² - k⁴ < 0, so λ = 0."""
    series = kuramoto_sivashinsky.simulate(10, length=5, points=16, interval=0.25, averaging=100)
    assert series.lyapunov_exponent == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("change", [{"gamma": 0.21}, {"beta": 1.27}])
def test_a_system_that_is_not_chaotic_has_no_lyapunov_time(change, caplog):
    series = charney_devore.simulate(10_000, interval=0.5, **change)
    assert "not chaotic" in caplog.text
    with pytest.raises(ValueError, match="Lyapunov time means nothing"):
        Setup(series, {})


@pytest.mark.parametrize(
    "run",
    [
        lambda: lorenz.simulate(10, interval=0.5, dt=0.5),
        lambda: charney_devore.simulate(100, interval=10, dt=10),
    ],
)
def test_divergence_names_the_time_and_the_cause(run):
    with pytest.raises(DivergedError, match=r"diverged at t = -?\d.*too long"):
        run()


def test_a_member_does_not_depend_on_how_many_there_are():
    one, three = (
        kuramoto_sivashinsky.simulate(50, members=count, averaging=50).state for count in (1, 3)
    )
    assert (one[0] == three[0]).all()
    assert abs(three[1] - three[2]).max() > 1


@pytest.mark.parametrize("points", [9, 16])
def test_the_fourier_matrices_are_those_of_the_fft(points):
    system = kuramoto_sivashinsky.dynamics(length=7, points=points)
    k, spectra = 2 * np.pi * np.fft.rfftfreq(points, 7 / points), np.fft.rfft(np.eye(points))
    for found, symbol in ((system.stiff, k**2 - k**4), (system.mix, -0.5j * k)):
        assert pytest.approx(np.fft.irfft(symbol * spectra, points), abs=1e-11) == found.T


def test_the_error_of_an_exponent_is_its_scatter_between_series():
    found = [charney_devore.simulate(500, seed=seed, averaging=3000) for seed in range(8)]
    scatter = np.std([each.lyapunov_exponent for each in found], ddof=1)
    assert 0.4 < scatter / np.mean([each.lyapunov_error for each in found]) < 2.5
