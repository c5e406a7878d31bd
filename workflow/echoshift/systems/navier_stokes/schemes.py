"""Fourth-order Runge-Kutta schemes with an integrating factor and phase-shift dealiasing.

Both schemes have nodes (0, ½, ½, 1) and need two registers: a base p, which starts as the velocity,
and an increment d, which starts at zero. With g the slope just evaluated and h the step, a stage is

    next velocity = p + recall d + to_stage h g,    p += to_base h g,    d += to_increment h g

and all three are multiplied by exp(-ν k² h / 2) where time moves on by half a step. The velocity
after the fourth stage is the result.

Products are formed on a shifted grid. Within the sphere |k| < √2 N / 3, the only aliases left come
from wrapping round one axis, and moving the grid by half a cell in x, y and z flips their sign.
"""

from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple


class Stage(NamedTuple):
    recall: float
    to_stage: float
    to_base: float
    to_increment: float
    decays: bool


@dataclass(frozen=True)
class Scheme:
    """`shifts[stage]` lists the grids to average over: 0 is the step's own, 1 is half a cell on."""

    stages: tuple[Stage, ...]
    shifts: tuple[tuple[int, ...], ...]
    random_shift: bool

    @property
    def evaluations(self) -> int:
        return len(self.shifts[0])


_LAST = Stage(1, 1 / 6, 0, 0, decays=False)
_FIRST = Stage(0, 1 / 2, 0, 1 / 6, decays=True)

# Classical weights. The two grids carry half the weight each, so aliases cancel to leading order,
# and a new random shift in every step keeps the remainder from adding up.
FAST = Scheme(
    stages=(_FIRST, Stage(0, 1 / 2, 0, 1 / 3, False), Stage(0, 1, 0, 1 / 3, True), _LAST),
    shifts=((0,), (1,), (0,), (1,)),
    random_shift=True,
)

# Gill's tableau: a31 = (√2-1)/2, a32 = 1-1/√2, a42 = -1/√2, a43 = 1+1/√2, b = (1, 2-√2, 2+√2, 1)/6.
# After the first stage d = h g1 / 6, hence recall = 6 a31. Whatever goes into p comes out of d.
_ROOT = sqrt(2)
PAPER = Scheme(
    stages=(
        _FIRST,
        Stage(3 * (_ROOT - 1), 1 - 1 / _ROOT, -1 / _ROOT, (2 - _ROOT) / 6 + 1 / _ROOT, False),
        Stage(0, 1 + 1 / _ROOT, 0, (2 + _ROOT) / 6, True),
        _LAST,
    ),
    shifts=((0, 1),) * 4,
    random_shift=False,
)

SCHEMES = {"fast": FAST, "paper": PAPER}
