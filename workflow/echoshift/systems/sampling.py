"""What all systems share: the sampling clock and the error for a run that blows up."""

from math import isclose, isfinite

MOST_SAMPLES = 10**8  # 0.8 GB for each variable.


class DivergedError(ArithmeticError):
    """A simulation blew up. The message gives the time and the likely cause."""


def require_positive(**values: float | None) -> None:
    for name, value in values.items():
        if value is not None and not (isfinite(value) and value > 0):
            raise ValueError(f"{name} must be positive and finite, not {value}")


def require_not_negative(**values: float) -> None:
    for name, value in values.items():
        if not (isfinite(value) and value >= 0):
            raise ValueError(f"{name} must be finite and not negative, not {value}")


def count_intervals(length: float, interval: float, name: str = "duration") -> int:
    """How many sampling intervals make `length`, which must be a whole number of them."""
    require_not_negative(**{name: length})
    if length / interval > MOST_SAMPLES:
        raise ValueError(f"{name} {length:g} is over {MOST_SAMPLES:,} intervals of {interval:g}")
    count = round(length / interval)
    if not isclose(count * interval, length, rel_tol=1e-9):
        raise ValueError(f"{name} {length:g} is not a whole number of intervals of {interval:g}")
    return count
