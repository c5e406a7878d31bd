"""Fields, against their peers: python benchmarks/fields.py PART... [--data FOLDER].

docs/performance.md says how to install the peers. Every method chooses its settings on training
data alone, unless a row says otherwise. Times are core-seconds, after any compilation.
"""

import argparse
import contextlib
import io
import logging
import tempfile
import time
import warnings
from itertools import product
from pathlib import Path

from harness import header, measure, row  # isort: skip (it limits the threads first)

import netCDF4
import numba
import numpy as np
import xarray as xr

from echoshift import Forecaster, TransferESN, place_sensors
from echoshift.papers.fields.kuramoto import field_of, spectrum_error, valid_times

logging.disable(logging.WARNING)
warnings.simplefilter("ignore")


def timed(work, *arguments):
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def lasting(model, test):
    return valid_times(lambda history, steps: model.predict(history, steps).values, test).mean()


def parallel_reservoirs(training, groups, size):
    """Pathak et al.'s scheme: a reservoir for each group of points, with 6 more on each side."""
    from reservoirpy.nodes import Reservoir, Ridge

    values, parts = training.values / float(training.std()), []
    points = values.shape[1]
    for seed, own in enumerate(np.split(np.arange(points), groups)):
        seen = np.arange(own[0] - 6, own[-1] + 7) % points
        settings = {"sr": 0.1, "input_scaling": 0.15, "input_connectivity": 0.2, "seed": seed}
        bias = np.random.default_rng(seed).uniform(-1, 1, size)
        nodes = Reservoir(size, rc_connectivity=3 / size, bias=bias, **settings)
        noise = 1e-3 * np.random.default_rng(seed).normal(size=values[:-1, seen].shape)
        states = nodes.run(values[:-1, seen] + noise)
        parts.append((seen, nodes, Ridge(1e-6).fit(states[20:], values[21:, own])))

    def forecast(history, steps):
        rows = list(history.values / float(training.std()))
        for seen, nodes, _ in parts:
            nodes.run(np.array(rows[:-1])[:, seen])
        for _ in range(steps):
            rows.append(np.hstack([out(nodes(rows[-1][seen])) for seen, nodes, out in parts]))
        return np.array(rows[len(history) :]) * float(training.std())

    return forecast


def chaos(folder):
    header("L = 100", "Rows", "Fit (s)", "Valid (Lyapunov times)", "Band covers", "Spectrum error")
    test = field_of(8000, seed=2)
    for rows in (100, 4000, 16000):
        model, seconds = timed(Forecaster().fit, field_of(rows, seed=1))
        free = model.predict(test[:2], 10_000)
        error = spectrum_error(free.values, test.values)
        broken = " (broke down)" * bool(float(free[-1].std()) < 0.5)
        covered = model.backtest(test, 200).coverage[0]
        row(
            "echoshift",
            rows,
            f"{seconds:.0f}",
            f"{lasting(model, test):.1f}",
            f"{covered:.0%}",
            f"{error:.1%}{broken}",
        )
    for groups, size, rows in ((16, 1000, 4000), (16, 3000, 16000)):
        forecast, seconds = timed(parallel_reservoirs, field_of(rows, seed=1), groups, size)
        name = f"reservoirpy, {groups} × {size} nodes"
        row(name, rows, f"{seconds:.0f}", f"{valid_times(forecast, test, 4).mean():.1f}", "", "")


def scaling(folder):
    header("L", "Points", "Fit (s)", "1,000 steps (s)", "Valid (Lyapunov times)")
    for points in (128, 512, 2048):
        model, seconds = timed(Forecaster().fit, field_of(1000, points, seed=1))
        test = field_of(1500, points, seed=2)
        running = timed(model.predict, test[:2], 1000)[1]
        valid = valid_times(lambda *given, own=model: own.predict(*given).values, test, 2).mean()
        row(points * 100 // 128, points, f"{seconds:.0f}", f"{running:.2f}", f"{valid:.1f}")


@numba.njit(cache=False, fastmath=True)
def _lattice_boltzmann(solid, speed, viscosity, snapshots, stride, skipped):
    """D2Q9 with bounce-back. The inlet and both sides are held at the free stream."""
    cx, cy = np.array([0, 1, 0, -1, 0, 1, -1, -1, 1]), np.array([0, 0, 1, 0, -1, 1, 1, -1, -1])
    back = np.array([0, 3, 4, 1, 2, 7, 8, 5, 6])
    weights = np.array([16.0, 4, 4, 4, 4, 1, 1, 1, 1]) / 36
    (nx, ny), rate = solid.shape, 1 / (3 * viscosity + 0.5)
    stream = weights * (1 + 3 * cx * speed + 4.5 * (cx * speed) ** 2 - 1.5 * speed**2)
    old, found = np.ones((nx, ny, 1)) * stream, np.zeros((snapshots, nx, ny))
    new, arrived = old.copy(), np.empty(9)
    for step in range((skipped + snapshots) * stride):
        for x in range(1, nx - 1):
            for y in range(1, ny - 1):
                density = u = v = 0.0
                for k in range(9):
                    a, b = x - cx[k], y - cy[k]
                    arrived[k] = old[x, y, back[k]] if solid[a, b] else old[a, b, k]
                    density += arrived[k]
                    u, v = u + cx[k] * arrived[k], v + cy[k] * arrived[k]
                u, v = (0.0, 0.0) if solid[x, y] else (u / density, v / density)
                for k in range(9):
                    along = cx[k] * u + cy[k] * v
                    shape = 1 + 3 * along + 4.5 * along**2 - 1.5 * (u * u + v * v)
                    new[x, y, k] = arrived[k] + rate * (weights[k] * density * shape - arrived[k])
                if step % stride == 0 and step >= skipped * stride:
                    found[step // stride - skipped, x, y] = v / speed
        new[-1] = new[-2]
        old, new = new, old
    return found


def wake(noise=0.0):
    """Return the cross-stream velocity behind a cylinder at Re = 100, and the same with noise."""
    x, y = np.ogrid[:150, :60]
    solid = (x - 30) ** 2 + (y - 31.3) ** 2 < 36
    values = np.where(solid, np.nan, _lattice_boltzmann(solid, 0.1, 0.012, 600, 25, 500))
    clean = xr.DataArray(values[:, 20:140:2, 6:54:2], dims=("time", "x", "y"), name="v")
    return clean, clean + noise * float(clean.std()) * np.random.default_rng(0).normal(
        size=clean.shape
    )


def _dmd_forecasts(values, rows, starts, steps):
    """Yield each variant's name and forecasts. Its operator is applied from each start."""
    from pydmd import BOPDMD, DMD, FbDMD

    mean = values[:rows].mean(axis=0)
    basis = np.linalg.svd(values[:rows] - mean, full_matrices=False)[2]
    variants = {"DMD": DMD, "forward-backward DMD": FbDMD, "optimised DMD": BOPDMD}
    for (name, variant), rank, delays in product(variants.items(), (8, 16, 40), (1, 4, 24)):
        if variant is BOPDMD and (delays > 1 or rank > 16):
            continue
        series = (values - mean) @ basis[:rank].T
        stacked = np.hstack([np.roll(series, k, axis=0) for k in range(delays)])
        data, size = stacked[delays:rows].T, min(rank * delays, 3 * rank)
        with contextlib.suppress(np.linalg.LinAlgError, ValueError):
            if variant is BOPDMD:
                model = BOPDMD(size, eig_constraints={"stable"}).fit(data, np.arange(data.shape[1]))
                factors = np.exp(model.eigs)
            else:
                factors = (model := variant(svd_rank=size).fit(data)).eigs
            amplitudes = np.linalg.lstsq(model.modes, stacked[starts - 1].T)[0].T
            ahead = amplitudes[:, None] * factors ** np.arange(1, steps + 1)[:, None]
            found = mean + (ahead @ model.modes[:rank].T).real @ basis[:rank]
            yield f"{name}, rank {rank}, {delays} delays", found


def dmd(folder):
    header("RMSE over σ", "Steps", "echoshift", "Persistence", "PyDMD's best on the test", "Which")
    clean, noisy = wake(0.05)
    air = xr.load_dataarray(folder / "fields/temperature.nc")
    cases = {"Wake": (clean, clean, 400, 100), "Wake, 5% noise": (noisy, clean, 400, 100)}
    for name, (seen, truth, rows, steps) in (cases | {"Air": (air, air, 552, 24)}).items():
        model, starts = Forecaster().fit(seen[:rows]), np.arange(rows, len(seen) - steps + 1, 7)
        valid = seen[0].notnull().values
        values, true = (each.values[:, valid].astype(float) for each in (seen, truth))
        future = true[starts[:, None] + np.arange(steps)]
        found = {
            "ours": np.array([model.predict(seen[:s], steps).values[:, valid] for s in starts])
        }
        found |= {"last": values[starts - 1, None]}
        errors = {
            key: np.nan_to_num(np.sqrt(np.mean((each - future) ** 2) / true.var(0).mean()), nan=9e9)
            for key, each in [*found.items(), *_dmd_forecasts(values, rows, starts, steps)]
        }
        ours, last = errors.pop("ours"), errors.pop("last")
        best = min(errors, key=errors.get)
        row(name, steps, *(f"{each:.2g}" for each in (ours, last, errors[best])), best)


def _shred(sensors, values, rows):
    """PySHRED's default network, on 26 lags, with the last fifth of the training rows held out."""
    import torch
    from pyshred import SHRED
    from pyshred.objects.dataset import TimeSeriesDataset

    torch.manual_seed(0)
    torch.set_num_threads(1)
    low, span = sensors[:rows].min(axis=0), np.ptp(sensors[:rows], axis=0)
    scaled = np.pad((sensors - low) / span, ((25, 0), (0, 0)))
    past = np.lib.stride_tricks.sliding_window_view(scaled, 26, axis=0).swapaxes(1, 2)
    mean = values[:rows].mean(axis=0)
    basis = np.linalg.svd(values[:rows] - mean, full_matrices=False)[2][:50]
    modes = (values - mean) @ basis.T
    least, width = modes[:rows].min(), np.ptp(modes[:rows])
    x, y = (
        torch.tensor(each.copy(), dtype=torch.float32) for each in (past, (modes - least) / width)
    )
    parts = slice(rows * 4 // 5), slice(rows * 4 // 5, rows)
    model = SHRED()
    with contextlib.redirect_stdout(io.StringIO()):
        model.fit(*(TimeSeriesDataset(x[part], y[part]) for part in parts), verbose=False)
    with torch.no_grad():
        return mean + (model.eval()(x).numpy() * width + least) @ basis


def _linear(sensors, values, rows):
    design = np.column_stack([sensors, np.ones(len(sensors))])
    return design @ np.linalg.lstsq(design[:rows], values[:rows])[0]


def _pivots(values, rows, count):
    from scipy.linalg import qr

    modes = np.linalg.svd(values[:rows] - values[:rows].mean(axis=0), full_matrices=False)[2]
    return qr(modes[:count], pivoting=True)[2][:count]


def sensors(folder):
    names = "Sensors", "echoshift (s)", "Linear estimate", "The same at QR's points", "PySHRED (s)"
    header("MSE over variance", *names)
    air, sea = (xr.load_dataset(folder / f"fields/{n}.nc") for n in ("temperature", "sea-surface"))
    cases = {"Air": (air, 8, 552), "Wake, 5% noise": (wake(0.05)[1].to_dataset(), 2, 400)}
    cases["Kuramoto-Sivashinsky, L = 35"] = field_of(3000, 45).to_dataset(), 8, 2400
    cases["Sea"] = sea, 3, len(sea.time) * 3 // 4
    TransferESN().fit(air.t2m[:99, 0, :2], air.t2m[:99])
    for name, (data, count, rows) in cases.items():
        field = max(data.values(), key=lambda each: each.size)
        measured = field.sel(place_sensors(field[:rows], count))
        valid = field[0].notnull().values
        values = field.values[:, valid].astype(float)
        model, seconds = timed(TransferESN().fit, measured[:rows], field[:rows])
        theirs, their_seconds = timed(_shred, measured.values, values, rows)
        found = [model.predict(measured).values[:, valid], _linear(measured.values, values, rows)]
        found += [_linear(values[:, _pivots(values, rows, count)], values, rows), theirs]
        a, b, c, d = (
            np.mean((e - values)[rows:] ** 2) / values[rows:].var(0).mean() for e in found
        )
        row(
            name,
            count,
            f"{a:.3g} ({seconds:.1f})",
            f"{b:.3g}",
            f"{c:.3g}",
            f"{d:.3g} ({their_seconds:.1f})",
        )


def _large(task, path):
    def work():
        if task == "forecast":
            return Forecaster().fit(path).predict(path, 10).u.shape
        with xr.open_dataset(path, cache=False) as data:
            probes = data.u[:, 50, 10:200:40].load()
        return TransferESN().fit(probes, path).n_features_in_

    return work


def memory(folder):
    header("5,000 snapshots of 256²", "Seconds", "Peak (MB)")
    x, random = np.linspace(0, 2 * np.pi, 256), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as temporary:
        with netCDF4.Dataset(path := Path(temporary, "large.nc"), "w") as file:
            dims = [
                file.createDimension(n, size).name
                for n, size in zip(("time", "y", "x"), (5000, 256, 256), strict=True)
            ]
            stored = file.createVariable("u", "f4", dims)
            for step in range(5000):
                wave = np.sin(3 * x - step / 7) * np.cos(2 * x + step / 11)[:, None]
                stored[step] = wave + 0.05 * random.standard_normal(wave.shape)
        for task in ("forecast", "sensor"):
            seconds, peak, _ = measure(_large, task, path, repeats=1, warm_up=False)
            row(task, f"{seconds:.0f}", f"{peak:.0f}")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (chaos, scaling, dmd, sensors, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--data", type=Path, default=Path("data"), help="See docs/benchmark.md.")
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments.data)
