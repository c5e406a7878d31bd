"""The numbers that define a run, and what can be foreseen from them. Quick to import."""

from dataclasses import dataclass, replace
from math import ceil, log2, sqrt

from echoshift.systems.navier_stokes.schemes import SCHEMES
from echoshift.systems.sampling import require_not_negative, require_positive

COURANT = 3.6  # docs/validation.md has the study behind this.
COARSE_COST = 1 / 16  # Half the grid has an eighth of the points and twice the step.
VISCOUS_WEIGHT = 4  # Keeps ν k_max² dt below a quarter of the Courant number.
GRIDS = range(8, 2049, 2)  # 2048³ needs 600 GB.
CHECKPOINT_SECONDS = 120.0  # Little to lose, and saving 256³ takes under 1% of it.
SOLVER_VERSION = 1
"""Raise this with any edit that changes a run's numbers by more than round-off.

Checkpoints of another version are not resumed, and the workflow simulates its members again.
"""


def largest_wavenumber(grid: int) -> float:
    return sqrt(2) * grid / 3


@dataclass(frozen=True)
class Parameters:
    """Everything that decides a series, except its length. docs/dns.md describes each field."""

    grid: int
    viscosity: float
    forcing: float = 2.0
    interval: float = 0.2
    scheme: str = "fast"
    precision: str = ""
    dt: float | None = None
    courant: float = COURANT
    spin_up: float = 20.0
    coarse_spin_up: float = 0.0
    seed: int = 0
    member: int = 0

    def __post_init__(self) -> None:
        require_positive(
            viscosity=self.viscosity, interval=self.interval, dt=self.dt, courant=self.courant
        )
        require_not_negative(
            forcing=self.forcing,
            spin_up=self.spin_up,
            coarse_spin_up=self.coarse_spin_up,
            seed=self.seed,
            member=self.member,
        )
        if self.grid not in GRIDS:
            raise ValueError(f"grid must be even, from {GRIDS[0]} to {GRIDS[-1]}, not {self.grid}")
        if self.scheme not in SCHEMES:
            raise ValueError(f"scheme must be one of {', '.join(SCHEMES)}, not {self.scheme!r}")
        if self.precision not in ("", "single", "double"):
            raise ValueError(f"precision must be single or double, not {self.precision!r}")
        if self.coarse_spin_up and not self.spin_up:
            raise ValueError("coarse_spin_up needs a spin_up after it, to fill the small scales")
        paper = self.scheme == "paper"
        if not self.precision:
            object.__setattr__(self, "precision", "double" if paper else "single")
        if paper and self.dt is None:  # Table I has 4e-3 at 32³ and 2e-3 at 128³.
            object.__setattr__(self, "dt", 4e-3 * sqrt(32 / self.grid))
        if self.dt is not None:  # Shortened, if need be, so that samples fall on whole steps.
            steps = max(1, ceil(self.interval / self.dt - 1e-6))
            object.__setattr__(self, "dt", float(f"{self.interval / steps:.15g}"))

    def intervals_in(self, time: float) -> int:
        return ceil(time / self.interval - 1e-9)

    def coarser(self) -> "Parameters":
        """The flow of the coarse spin-up: half the grid, at the same k_max η."""
        grid = max(GRIDS[0], self.grid // 4 * 2)
        return replace(self, grid=grid, viscosity=self.viscosity * (self.grid / grid) ** (4 / 3))

    def fastest_rate(self, speed: float) -> float:
        """Advection sets the step in turbulence; the others guard a flow that is nearly at rest."""
        k_max = largest_wavenumber(self.grid)
        return max(
            k_max * speed, sqrt(k_max * self.forcing), VISCOUS_WEIGHT * self.viscosity * k_max**2
        )

    def expected_resolution(self) -> float:
        """k_max η once the forcing has taken over. Measured: ε ≈ √2 A^(3/2) when turbulent."""
        laminar = self.forcing**2 / (4 * self.viscosity)
        dissipation = min(sqrt(2) * self.forcing**1.5, laminar)
        if not dissipation:
            return float("inf")
        return float(largest_wavenumber(self.grid) * (self.viscosity**3 / dissipation) ** 0.25)

    def require_resolved(self) -> None:
        resolution = self.expected_resolution()
        if resolution < 1:
            enough = 16 * ceil(self.grid / resolution / 16)
            raise ValueError(
                f"a {self.grid}³ grid cannot resolve viscosity {self.viscosity:g} at forcing "
                f"{self.forcing:g}: k_max η would be about {resolution:.2f}, and must reach 1. "
                f"Use grid {enough}, or a viscosity above "
                f"{1.01 * self.viscosity / resolution ** (4 / 3):.3g}"
            )

    def expected_bytes(self) -> int:
        """Peak memory. Per grid point: the fields, the registers, two snapshots and the indices."""
        words = 1 if self.precision == "single" else 2
        per_point = 20 + words * (36 + 18 * SCHEMES[self.scheme].evaluations)
        return 300 * 2**20 + per_point * self.grid**3

    def expected_core_seconds(self, duration: float) -> float:
        """A rough cost on one core of the machine in docs/performance.md."""
        step = 5.5e-9 * self.grid**3 * log2(self.grid) * SCHEMES[self.scheme].evaluations
        step *= 1 if self.precision == "single" else 2
        step += 1e-4  # In the interpreter.
        dt = self.dt or self.courant / self.fastest_rate(speed=6.5 * sqrt(max(self.forcing, 0.1)))
        return (
            step
            * (duration + self.spin_up + COARSE_COST * self.coarse_spin_up)
            / min(dt, self.interval)
        )
