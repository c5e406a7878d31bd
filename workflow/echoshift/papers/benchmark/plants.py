"""Small driven systems for the simulated pairs. Time is counted in rows.

Each function takes the input series and the system's constants, and returns the output series.
"""

from collections.abc import Callable, Sequence
from math import exp, sin, sqrt, tanh

import numpy as np
from scipy.integrate import odeint
from scipy.signal import lfilter

from echoshift.esn.readout import Array


def _states(rate: Callable[..., Sequence[float]], start: Sequence[float], drive: Array) -> Array:
    """Integrate `rate(input, *state)`, with the input linear between rows. Return (state, row)."""
    times = np.arange(len(drive), dtype=float)

    def slope(state: Array, time: float) -> Sequence[float]:
        return rate(float(np.interp(time, times, drive)), *state.tolist())

    return odeint(slope, start, times, rtol=1e-6, atol=1e-7, hmax=1).T


def duffing(drive: Array, stiffness: float = 1.0, damping: float = 0.12) -> Array:
    """Return the position of a mass on a hardening spring."""

    def rate(force: float, position: float, speed: float) -> Sequence[float]:
        return speed, 0.1 * (force - stiffness * position - 0.2 * position**3) - damping * speed

    return _states(rate, (0, 0), drive)[0]


def wiener(drive: Array, pole: float = 0.9, gain: float = 1.0, offset: float = 0.0) -> Array:
    """Return a resonant filter's output as a saturating sensor reads it."""
    denominator = [1, -2 * pole * np.cos(0.3), pole**2]
    return gain * np.tanh(0.5 * lfilter([sum(denominator)], denominator, drive)) + offset


def tanks(drive: Array, outlet: float = 1.0) -> Array:
    """Return the level of the lower of two tanks, which drain by Torricelli's law."""

    def rate(pump: float, upper: float, lower: float) -> Sequence[float]:
        between, out = sqrt(max(upper, 0)), outlet * sqrt(max(lower, 0))
        return 0.2 * (max(pump, 0) - between), 0.2 * (between - out)

    return _states(rate, (1, 1), drive)[1]


def hysteresis(drive: Array, loop: float = 1.0) -> Array:
    """Return the position of a Bouc-Wen oscillator, whose hysteretic force is hidden."""

    def rate(force: float, position: float, speed: float, hidden: float) -> Sequence[float]:
        yielding = loop * (0.8 * abs(speed) * hidden + 0.2 * speed * abs(hidden))
        return speed, 0.1 * (force - position - hidden) - 0.1 * speed, speed - yielding

    return _states(rate, (0, 0, 0), drive)[0]


def pendulum(drive: Array) -> Array:
    """Return the angle of a damped pendulum under a torque."""

    def rate(torque: float, angle: float, speed: float) -> Sequence[float]:
        return speed, 0.09 * (torque - sin(angle)) - 0.15 * speed

    return _states(rate, (0, 0), drive)[0]


def friction(drive: Array, dry: float = 0.1, viscous: float = 1.0) -> Array:
    """Return the speed of a motor with a lagging current, and with dry and viscous friction."""

    def rate(voltage: float, current: float, speed: float) -> Sequence[float]:
        resistance = viscous * speed + dry * tanh(10 * speed)
        return 0.4 * (voltage - current - 0.3 * speed), 0.1 * (current - resistance)

    return _states(rate, (0, 0), drive)[1]


def reactor(drive: Array, activity: float = 1.0) -> Array:
    """Return the conversion of an exothermic reaction in a stirred tank with a cooled jacket."""

    def rate(jacket: float, conversion: float, heat: float) -> Sequence[float]:
        reaction = 0.2 * activity * (1 - conversion) * exp(heat)
        return 0.08 * (reaction - conversion), 0.08 * (3 * reaction + jacket - 2 * heat)

    return _states(rate, (0, 0), drive)[0]


def valve(drive: Array, dead_zone: float = 0.2, delay: int = 3) -> Array:
    """Return the flow behind a valve with a dead zone, a transport delay and a lag."""
    opening = drive - np.clip(drive, -dead_zone, dead_zone)
    return lfilter([0] * delay + [0.15], [1, -0.85], opening)


def furnace(drive: Array) -> Array:
    """Return the temperature of a load in a furnace whose wall loses heat by radiation."""

    def rate(power: float, wall: float, load: float) -> Sequence[float]:
        return 0.05 * (max(power, 0) - wall**4 - (wall - load)), 0.08 * (wall - load)

    return _states(rate, (1, 1), drive)[1]


def suspension(drive: Array, mass: float = 1.0, rebound: float = 0.3) -> Array:
    """Return the travel of a suspension on a rough road. Its damper is harder one way."""

    def rate(road: float, travel: float, speed: float) -> Sequence[float]:
        damper = (rebound if speed > 0 else 0.1) * speed
        return speed, (0.2 * (road - travel - 0.1 * travel**3) - damper) / mass

    return _states(rate, (0, 0), drive)[0]
