"""The soft sensor's benchmark cases. Measured data come from a folder of your own copies:

silverbox.npz       `u` and `y` in volts, 131,072 rows: V1 and V2 of Silverbox's SNLS80mV
cascaded-tanks.csv  uEst, yEst, uVal and yVal of the cascaded tanks' dataBenchmark.csv
f16.npz             Force and second accelerometer of the F-16 multisine test, as two columns:
                    `source` at level 1, `target` (2,000 rows) and `test` at level 7
battery/*.csv       25C_cycle1 to 4, and 0C_cycle1 to 4, 0C_HWFET and 0C_US06, at 1 Hz: time,
                    voltage, current, temperature, and soc in % from the amp-hours
nyc-weather.csv     The table `weather` of the R package nycflights13

The first three are at nonlinearbenchmark.org. The battery is Kollmeyer's "Panasonic 18650PF Li-ion
Battery Data" at Mendeley Data. A case whose file is missing is left out.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp
from scipy.signal import lfilter

from echoshift.systems import lorenz


class Case(NamedTuple):
    """Data are pairs (X, y). Each trial is a target, or None, with the data to test on."""

    source: tuple
    trials: list


def unscored(y, rows):
    return np.where(np.arange(len(y)) < rows, np.nan, y)


def windows(x, y, rows, lead, count, test_rows):
    test = x[-test_rows - lead :], unscored(y[-test_rows - lead :], lead)
    spans = (slice(start * rows, (start + 1) * rows + lead) for start in range(count))
    return [((x[span], unscored(y[span], lead)), test) for span in spans]


def resonator(folder):
    x = np.random.default_rng(0).normal(size=(2, 10_000))
    y = lfilter([1], [1, -2 * 0.98 * np.cos(0.5), 0.98**2], x)
    return Case((x[0], y[0] / y.std()), [(None, (x[1], y[1] / y.std()))])


def silverbox(folder, test=slice(105_712, 127_400)):
    data, train = np.load(folder / "silverbox.npz"), slice(40_650, 105_712)
    x, y = data["u"], 1000 * data["y"]
    return Case((x[train], y[train]), [(None, (x[test], y[test]))])


def tanks(folder):
    data = pd.read_csv(folder / "cascaded-tanks.csv")
    return Case(
        (data.uEst.values, data.yEst.values), [(None, (data.uVal.values, data.yVal.values))]
    )


def f16(folder):
    source, target, test = (
        np.load(folder / "f16.npz")[key].T for key in ("source", "target", "test")
    )
    return Case(tuple(source), [(tuple(target), (test[0], unscored(test[1], 1000)))])


def battery(folder, rows=None, targets=("cycle1",)):
    def read(names, skip=0):
        frames = [pd.read_csv(folder / f"battery/{name}.csv") for name in names]
        inputs = [frame[["voltage", "current", "temperature"]].values for frame in frames]
        return inputs, [unscored(frame.soc.values, skip) for frame in frames]

    cold, trials = ["cycle1", "cycle2", "cycle3", "cycle4", "HWFET", "US06"], []
    for name in targets:
        target = tuple(part[0][:rows] for part in read([f"0C_{name}"]))
        trials.append((target, read([f"0C_{other}" for other in cold if other != name], skip=300)))
    return Case(read([f"25C_cycle{number}" for number in range(1, 5)]), trials)


def weather(folder, inputs, output):
    """The source is a year at JFK. A target is two weeks at LGA, and its test the other weeks."""
    table = pd.read_csv(folder / "nyc-weather.csv", index_col="time_hour", parse_dates=True)
    jfk, lga = (table[table.origin == airport] for airport in ("JFK", "LGA"))
    fortnights = ((lga.month == month) & (lga.day <= 14) for month in (1, 4, 7, 10))
    trials = [
        ((lga[inputs][own], lga[output][own]), (lga[inputs], lga[output].mask(own)))
        for own in fortnights
    ]
    return Case((jfk[inputs], jfk[output]), trials)


def lorenz_pair(folder, rho, noise=0.0):
    source, target = (
        lorenz.simulate(300, rho=each, seed=seed) for each, seed in ((28, 101), (rho, 102))
    )
    x, z = (each.values[0] for each in (target.x, target.z))
    random = np.random.default_rng(103)
    x, z = (
        each + level * each.std() * random.normal(size=len(x))
        for each, level in ((x, noise / 3), (z, noise))
    )
    return Case((source.x.values[0], source.z.values[0]), windows(x, z, 500, 500, 20, 8000))


def rossler_pair(folder):
    def run(c, rows):
        def rate(_, state):
            x, y, z = state
            return -y - z, x + 0.2 * y, 0.2 + z * (x - c)

        times = np.arange(rows) / 10
        return solve_ivp(rate, (-100, times[-1]), (3, 2, 0), t_eval=times, rtol=1e-8, atol=1e-9).y[
            ::2
        ]

    return Case(tuple(run(5.7, 20_000)), windows(*run(9, 14_000), 600, 300, 10, 6000))


CASES = {
    "Linear resonator, over σ": resonator,
    "Silverbox, multisine, mV": silverbox,
    "Silverbox, arrow, mV": lambda folder: silverbox(folder, slice(100, 40_575)),
    "Cascaded tanks, V": tanks,
    "F-16": f16,
    "Battery, first cycle, %": battery,
    "Battery, other cycles, %": lambda folder: battery(
        folder, targets=("cycle2", "cycle3", "cycle4")
    ),
    "Battery, 2,000 rows, %": lambda folder: battery(folder, rows=2000),
    "Humidity from temperature, dew point": lambda folder: weather(
        folder, ["temp", "dewp"], "humid"
    ),
    "Dew point from temperature, wind": lambda folder: weather(
        folder, ["temp", "wind_speed"], "dewp"
    ),
    "Temperature from humidity, wind": lambda folder: weather(
        folder, ["humid", "wind_speed"], "temp"
    ),
    "Visibility from temperature, humidity": lambda folder: weather(
        folder, ["temp", "humid"], "visib"
    ),
    "Lorenz 28 → 40": lambda folder: lorenz_pair(folder, 40),
    "Lorenz 28 → 29, 3% noise": lambda folder: lorenz_pair(folder, 29, noise=0.03),
    "Rössler, c 5.7 → 9": rossler_pair,
}
