"""Each feature through each way in, at a usual size and at ten times that.

The data are not those of the tutorial or of the benchmark: a noisy Lorenz system at other ρ, and a
Kuramoto-Sivashinsky field. Name some of PARTS to run only those.
"""

import json
import logging
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from harness import header, measure, row

SCALES = 1, 10
COLUMNS = "--input x --output z"
FORECAST = "forecast source{n}.csv --output x --output z --steps {n}00 --out ahead.csv"
COMMANDS = {
    "`fit`, with a target": f"fit --source source{{n}}.csv --target target{{n}}.csv {COLUMNS} "
    "--model sensor{n}.nc",
    "`predict`": "predict sensor1.nc source{n}.csv --out out.csv",
    "`predict --measured`": "predict sensor1.nc lab{n}.csv --measured z --out out.csv",
    "`predict`, from .xlsx": "predict sensor1.nc source{n}.xlsx --out out.csv",
    "`predict`, Parquet": "predict sensor1.nc source{n}.parquet --out out.parquet",
    "`forecast --save`": FORECAST + " --save forecaster{n}.nc",
    "`forecast --model --samples 100`": FORECAST + " --model forecaster1.nc --samples 100",
    "`forecast --model --test`": FORECAST + " --model forecaster1.nc --test source{n}.csv",
    "`forecast`, a field": "forecast field{n}.nc --output u --steps {n}00 --out ahead.nc",
    "`fit`, a field": "fit --source field{n}.nc --input p* --output u --model field_sensor{n}.nc",
    "`predict`, a field": "predict field_sensor1.nc field{n}.nc --out out.nc",
    "`dns --plane`, 32³": "dns --grid 32 --viscosity 0.064 --spin-up 0 --duration {n}0 "
    "--plane z=0 --out dns{n}.nc",
}
OWN_DATA = {
    "`own_data`, a sensor": {"source": "source{n}.csv", "target": "target{n}.csv"}
    | {"input": "x", "output": "z"},
    "`own_data`, a forecast": {"forecast": "source{n}.csv", "output": "x", "steps": 500},
    "`own_data`, a field": {"forecast": "field{n}.nc", "output": "u", "steps": 100},
}


def write_files(scale):
    """Write a source of 5,000 rows, a target of 500 and a field of 1,000, all times `scale`."""
    import numpy as np
    import xarray as xr

    from echoshift.systems import kuramoto_sivashinsky, lorenz

    random = np.random.default_rng(scale)

    def table(rho, rows):
        run = lorenz.simulate(0.02 * rows * scale, 0.02, rho, seed=7).isel(member=0, drop=True)
        clean = run.to_dataframe()[["x", "z"]]
        return clean + 0.1 * random.normal(size=clean.shape)

    source = table(35, 5000)
    source.to_csv(f"source{scale}.csv")
    source.to_excel(f"source{scale}.xlsx")
    source.reset_index().to_parquet(f"source{scale}.parquet")
    source.assign(z=source.z[::50]).to_csv(f"lab{scale}.csv")
    table(38, 500).to_csv(f"target{scale}.csv")
    states = kuramoto_sivashinsky.simulate(250 * scale, seed=7).state[0]
    axes = {"time": states.time.values, "x": np.arange(64) * 35 / 64}
    field = xr.DataArray(states.values, axes)
    probes = {f"p{k}": field.isel(x=8 * k, drop=True) for k in range(8)}
    xr.Dataset({"u": field, **probes}).to_netcdf(f"field{scale}.nc")


def command(*arguments):
    """Return the seconds and the peak memory of a whole `echoshift` process."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "echoshift", *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return f"{time.perf_counter() - started:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def time_commands():
    for name, line in COMMANDS.items():
        row(name, *(command(*line.format(n=scale).split()) for scale in SCALES))


def time_workflow():
    def own_data(entry, scale):
        text = json.dumps({"own_data": {f"trial{scale}": entry}})
        Path("own.json").write_text(text.replace("{n}", str(scale)))
        return command("reproduce", "own_data", "--cores", "1", "--configfile", "own.json")

    for name, entry in OWN_DATA.items():
        row(name, *(own_data(entry, scale) for scale in SCALES))


def python_calls(scale):
    """Return the seconds of each call, by its name."""
    import pandas as pd
    import xarray as xr

    from echoshift import Forecaster, TransferESN, place_sensors

    logging.disable(logging.WARNING)
    source, target, lab = (
        pd.read_csv(f"{name}{scale}.csv", index_col=0) for name in ("source", "target", "lab")
    )
    field, steps, seconds = xr.load_dataset(f"field{scale}.nc").u, 100 * scale, {}

    def timed(name, call, *arguments):
        started = time.perf_counter()
        answer = call(*arguments)
        seconds[f"`{name}`"] = time.perf_counter() - started
        return answer

    sensor = timed("TransferESN.fit", TransferESN().fit, source.x, source.z)
    sensor = timed("TransferESN.adapt", sensor.adapt, target.x, target.z)
    timed("TransferESN.predict(measured=)", sensor.predict, lab.x, lab.z)
    timed("stream.step(measured=)", list, map(sensor.stream().step, lab.x, lab.z))
    forecaster = timed("Forecaster.fit", Forecaster().fit, source)
    timed("Forecaster.adapt", forecaster.adapt, target)
    timed("Forecaster.predict_band", forecaster.predict_band, source, steps)
    timed("Forecaster.sample", forecaster.sample, source, steps, 100)
    timed("Forecaster.smooth", forecaster.smooth, source)
    timed("place_sensors", place_sensors, field, 8)
    return seconds


def apart(work, scale):
    """Work in another process, since a child's peak memory starts from its parent's."""
    return measure(partial, work, scale, repeats=1, warm_up=False)[2]


def time_python():
    found = [apart(python_calls, scale) for scale in SCALES]
    for name in found[0]:
        row(name, *(f"{each[name]:.2f} s" for each in found))


PARTS = {"commands": time_commands, "workflow": time_workflow, "python": time_python}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for scale in SCALES:
            apart(write_files, scale)
        header("Call", *(f"× {scale}" for scale in SCALES))
        for part in sys.argv[1:] or PARTS:
            PARTS[part]()
