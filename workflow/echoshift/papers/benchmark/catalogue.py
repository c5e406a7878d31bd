"""The benchmark's sets: their titles, the files that they need, and which are set aside.

No scoring code imports this module, so an edit here leaves the recorded scores valid.
"""

from pathlib import Path
from typing import NamedTuple

from echoshift.papers.benchmark.folders import STORED_SERIES

CHAOS_FILE = "chaos-a-to-l.npz"


class Entry(NamedTuple):
    """A set. Its `files` are relative to the data folder, and it runs as `batches` jobs.

    A pair that is `set_aside` is for a final test, and is not to be looked at during design.
    """

    title: str
    files: tuple[str | Path, ...] = ()
    set_aside: bool = False
    batches: int = 1


def _system(title: str, file: str) -> Entry:
    return Entry(title, (f"identification/{file}.npz",))


def _flows(source: str) -> tuple[Path, ...]:
    flows = STORED_SERIES / source, STORED_SERIES / "grid128_viscosity0.008_forcing2"
    return tuple(file for flow in flows for file in sorted(flow.glob("*.nc")) or [flow / "*.nc"])


_WEATHER = ("nyc-weather.csv",)
_CYCLES = [f"{celsius}C_cycle{number}" for celsius in (0, 25) for number in range(1, 5)]
_BATTERY = tuple(f"battery/{name}.csv" for name in (*_CYCLES, "0C_HWFET", "0C_US06"))

PARTS = {
    "identification": {
        "wiener_hammerstein": _system("Wiener-Hammerstein, mV", "wiener-hammerstein"),
        "emps": _system("EMPS, mm", "emps"),
        "silverbox": Entry("Silverbox, mV", ("silverbox.npz",)),
        "tanks": Entry("Cascaded tanks, V", ("cascaded-tanks.csv",)),
        "ced": _system("Coupled drives", "ced"),
        "robot_arm": _system("Robot arm", "robot-arm"),
        "ball_and_beam": _system("Ball and beam", "ballbeam"),
        "cstr": _system("CSTR, over σ", "cstr"),
        "steam_generator": _system("Steam generator, over σ", "steam-generator"),
        "winding": _system("Winding, over σ", "winding"),
        "ph": _system("pH, over σ", "ph"),
    },
    "transfer": {
        "mirror": Entry("Mirror, µm", ("mirror.npz",)),
        "f16": Entry("F-16", ("f16.npz",)),
        "battery": Entry("Battery, %", _BATTERY),
        "humidity": Entry("Humidity, %", _WEATHER),
        "dew_point": Entry("Dew point, °F", _WEATHER),
        "temperature": Entry("Temperature, °F", _WEATHER),
        "visibility": Entry("Visibility, miles", _WEATHER),
        "dissipation": Entry("Dissipation, 32³ → 128³", _flows("grid32_viscosity0.064_forcing2")),
        "lorenz_far": Entry("Lorenz, ρ 28 → 40"),
        "lorenz_noisy": Entry("Lorenz, ρ 28 → 29, noisy"),
        "rossler": Entry("Rössler, c 5.7 → 9"),
        "duffing": Entry("Duffing, stiffer"),
        "duffing_range": Entry("Duffing, other range"),
        "wiener": Entry("Wiener, both"),
        "tanks_range": Entry("Tanks, other range"),
        "hysteresis": Entry("Hysteresis, softer"),
        "newark": Entry("Newark, °F", _WEATHER, set_aside=True),
        "energy": Entry(
            "Energy, 64³ → 128³", _flows("grid64_viscosity0.0226_forcing2"), set_aside=True
        ),
        "pendulum": Entry("Pendulum, other range", set_aside=True),
        "friction": Entry("Motor, more friction", set_aside=True),
        "reactor": Entry("Reactor, both", set_aside=True),
        "valve": Entry("Valve, worn", set_aside=True),
        "furnace": Entry("Furnace, other range", set_aside=True),
        "suspension": Entry("Suspension, both", set_aside=True),
    },
    "forecasting": {
        "m4_hourly": Entry("M4 hourly, MASE", ("series/m4-hourly.npz",), batches=6),
        "laser": Entry("Laser, MSE over variance", ("series/laser.csv",)),
        "sunspots": Entry("Sunspots, RMSE", ("series/sunspots.csv",)),
        "river": Entry("River, RMSE over σ", ("river.csv",)),
        "weather": Entry("Hourly weather, MASE", _WEATHER),
        "air_field": Entry("Air temperature field, RMSE in K", ("fields/temperature.nc",)),
        "sea_field": Entry("Sea surface field, RMSE in K", ("fields/sea-surface.nc",)),
    },
    "forecast_transfer": {
        "lorenz_40": Entry("Lorenz, ρ 28 → 40"),
        "lorenz_29": Entry("Lorenz, ρ 28 → 29, 2% noise"),
        "lorenz_32": Entry("Lorenz, ρ 28 → 32, from x alone"),
        "charney_devore": Entry("Charney-DeVore, γ 0.2 → 0.19"),
    },
}
SETS = {name: entry for sets in PARTS.values() for name, entry in sets.items()}


def files_of(name: str, folder: Path) -> list[Path]:
    """Return the paths of the files that a set reads."""
    return [folder / file for file in SETS[name].files]


def available(part: str, folder: Path, pairs: str = "all") -> list[str]:
    """Return the names of a part's sets whose files are all there.

    `pairs` is "all", "designed_on" or "set_aside", and narrows down the sensor's transfer pairs.
    """
    wanted = {"all": (False, True), "designed_on": (False,), "set_aside": (True,)}[pairs]
    return [
        name
        for name, entry in PARTS[part].items()
        if (part != "transfer" or entry.set_aside in wanted)
        and all(file.is_file() for file in files_of(name, folder))
    ]


def record_file(folder: Path, part: str) -> Path:
    """Return the file in `folder` that holds the recorded scores of a part."""
    return folder / f"{part}_scores.nc"
