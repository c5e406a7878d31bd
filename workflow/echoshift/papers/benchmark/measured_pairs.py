"""The source-and-target pairs that are read from files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from echoshift.papers.benchmark.folders import STORED_SERIES
from echoshift.papers.benchmark.linear import Recording
from echoshift.papers.benchmark.pairs import Pair, Window, case_of, consecutive, cut
from echoshift.papers.benchmark.weather import hourly


def _columns(table: pd.DataFrame, inputs: list[str], output: str) -> Recording:
    return Recording(table[inputs].to_numpy(float), table[[output]].to_numpy(float))


def _mirror(folder: Path) -> Pair:
    with np.load(folder / "mirror.npz") as file:
        arrays = {name: values.astype(float) for name, values in file.items()}
    source, runs = (
        list(map(Recording, arrays[f"u_{part}"], arrays[f"y_{part}"]))
        for part in ("source", "target")
    )
    tests = [cut(Recording(arrays["u_test"], arrays["y_test"]), 0, 5000)]
    short = [Window(case_of(500), cut(run, 0, 500), tests) for run in runs]
    long = [Window(case_of(2000), cut(run, 500, 2500), tests) for run in runs[:2]]
    return Pair(source, short + long, lead=1000)


def _f16(folder: Path) -> Pair:
    with np.load(folder / "f16.npz") as file:
        source, target, test = (
            Recording(*np.hsplit(file[part].astype(float), 2))
            for part in ("source", "target", "test")
        )
    windows = [*consecutive(target, {500: 4}, [test]), Window(case_of(2000), target, [test])]
    return Pair([source], windows, lead=1000)


def _battery(folder: Path) -> Pair:
    """A window is one cold drive cycle or its start, and is tested on the five other cold ones."""

    def read(name: str) -> Recording:
        table = pd.read_csv(folder / f"battery/{name}.csv")
        return _columns(table, ["voltage", "current", "temperature"], "soc")

    cycles = [f"cycle{number}" for number in range(1, 5)]
    cold = {name: read(f"0C_{name}") for name in (*cycles, "HWFET", "US06")}
    others = {name: [cold[other] for other in cold if other != name] for name in cycles}
    starts = [Window(case_of(2000), cut(cold[name], 0, 2000), others[name]) for name in cycles]
    whole = [
        Window("first cycle" if name == "cycle1" else "other cycles", cold[name], others[name])
        for name in cycles
    ]
    return Pair([read(f"25C_{name}") for name in cycles], starts + whole, lead=300)


def _weather(inputs: list[str], output: str, folder: Path, airport: str = "LGA") -> Pair:
    """The source is a year at JFK. The test is the airport's year without any window's hours."""

    def read(airport: str) -> pd.DataFrame:
        """An hour that lacks an input keeps that input's last value, and has no label."""
        table = hourly(folder, airport)
        whole = table[inputs].notna().all(axis=1)
        return table[inputs].ffill().join(table[output].where(whole))

    year = read(airport)
    months = {4: (2, 8), 14: (1, 4, 7, 10)}  # By the days, from the first, that a window has.
    spans = [
        (days, (year.index.month == month) & (year.index.day <= days))
        for days in months
        for month in months[days]
    ]
    test = _columns(year, inputs, output)
    labelled = np.any([hours for _, hours in spans], axis=0)
    tests = [test._replace(outputs=np.where(labelled[:, None], np.nan, test.outputs))]
    windows = [
        Window(f"{days} days", _columns(year[hours], inputs, output), tests)
        for days, hours in spans
    ]
    return Pair([_columns(read("JFK"), inputs, output)], windows, lead=48)


def _turbulence(source: str, inputs: list[str], output: str, _: Path) -> Pair:
    """Each window is from its own member of the 128³ flow, and six further members are the test."""

    def members(flow: str) -> list[Recording]:
        files = sorted((STORED_SERIES / flow).glob("*.nc"))
        tables = (xr.load_dataset(file)[[*inputs, output]].to_dataframe() for file in files)
        return [_columns(table, inputs, output) for table in tables]

    lead, target = 100, members("grid128_viscosity0.008_forcing2")
    windows = [
        Window(case_of(rows), cut(member, 0, lead + rows, lead), target[14:20])
        for rows, member in zip([60] * 4 + [250] * 4, target, strict=False)
    ]
    return Pair(members(source), windows, lead)


PAIRS: dict[str, Callable[[Path], Pair]] = {
    "mirror": _mirror,
    "f16": _f16,
    "battery": _battery,
    "humidity": partial(_weather, ["temp", "dewp"], "humid"),
    "dew_point": partial(_weather, ["temp", "wind_speed"], "dewp"),
    "temperature": partial(_weather, ["humid", "wind_speed"], "temp"),
    "visibility": partial(_weather, ["temp", "humid"], "visib"),
    "newark": partial(_weather, ["dewp", "humid"], "temp", airport="EWR"),
    "dissipation": partial(
        _turbulence, "grid32_viscosity0.064_forcing2", ["energy"], "dissipation"
    ),
    "energy": partial(_turbulence, "grid64_viscosity0.0226_forcing2", ["energy_input"], "energy"),
}
