"""Memory and run time to ask a cluster for: measured costs, scaled by a job's size, with a margin.

The constants are rough fits to runs on the machine in docs/performance.md. A GPU's speed is a
cautious guess.
"""

from math import ceil
from pathlib import Path

from echoshift.planning.config import Config
from echoshift.planning.flows import Flow
from echoshift.systems.navier_stokes.parameters import Parameters

Needs = dict[str, int]

_IDLE_MB = 450  # Python with its libraries, and a compilation.
_CUDA_MB = 2500  # CuPy, cuFFT, the compiler and a context. A cautious guess.
_MOST_HELD_MB = 8000  # A larger table is refused, and a field is read in blocks.
_SLOWER = 3  # How much slower than that machine a node may be.


def needs(seconds: float = 0, megabytes: float = 0) -> Needs:
    return {"mem_mb": ceil(_IDLE_MB + 1.5 * megabytes), "runtime": 5 + ceil(_SLOWER * seconds / 60)}


def dns_member(flow: Flow) -> Needs:
    speed = 10 if flow.device == "gpu" else flow.threads**0.8
    context = _CUDA_MB * (flow.device == "gpu")
    return needs(
        flow.member_seconds / speed, flow.members[0].expected_bytes() / 2**20 - 300 + context
    )


def decay(settings: Config) -> Needs:
    flow = Parameters(settings["grid"], 1 / settings["reynolds"], forcing=0, spin_up=0)
    return needs(
        flow.expected_core_seconds(settings["duration"]), flow.expected_bytes() / 2**20 - 300
    )


def _rows(series: Config) -> float:
    return float(series["duration"] / series["interval"] * series.get("members", 1))


def simulation(series: Config) -> Needs:
    width = series.get("points", 8)
    steps = _rows(series) * series["interval"] / series.get("dt", series["interval"] / 10)
    return needs(5 + steps * width**2 * 1e-8, _rows(series) * width * 16e-6)


def reservoir_pass(config: Config, series: str) -> Needs:
    """Every transfer reservoir, driven by a whole series."""
    rows, reservoir = _rows(config["series"][series]), config["transfer"]["reservoir"]
    count, size = reservoir["realizations"], reservoir["size"]
    return needs(rows * count * size**2 * 2e-10, rows * 1e-4 + count * size**2 * 5e-5)


def forecast_fits(config: Config, name: str, count: int, sizes: list[int] | None = None) -> Needs:
    """`count` forecasters of each size (by default `tuning_size`), for one experiment."""
    sizes = sizes or [config["forecast"]["tuning_size"]]
    series = config["series"][config["forecast"]["experiments"][name]["series"]]
    rows = _rows(series | {"members": 1})
    seconds = count * sum(0.3 + rows * size * (5e-9 + size * 1.5e-11) for size in sizes)
    return needs(seconds, max(sizes) ** 2 * 8e-5 + rows * series.get("points", 8) * 6e-5)


def forecaster_adaptations(config: Config, name: str) -> Needs:
    adaptation = config["forecast"]["adaptation"]
    fits = adaptation["realizations"] * (1 + 3 * len(adaptation["lengths"]))
    return forecast_fits(config, name, fits)


def adaptations(config: Config, windows: int) -> Needs:
    """The method for users' data: one source fit, and many windows."""
    comparison = config["comparison"]
    seconds = comparison["source_rows"] * 1e-4 + windows * (1.5 + comparison["test_rows"] * 2e-5)
    return needs(seconds, 200 + windows * 2)


def files_in(paths: list[str]) -> list[Path]:
    """Return those that exist, with a folder's snapshots in its place."""
    found = (sorted(path.iterdir()) if path.is_dir() else [path] for path in map(Path, paths))
    return [file for own in found for file in own if file.is_file()]


def user_files(files: list[str], seconds: float = 20, base_mb: float = 200) -> Needs:
    megabytes = sum(file.stat().st_size for file in files_in(files)) / 2**20
    return needs(seconds + 2 * megabytes, base_mb + min(10 * megabytes, _MOST_HELD_MB))


def user_forecast(files: list[str]) -> Needs:
    """For the largest reservoir, on the most rows that a forecaster uses."""
    return user_files(files, seconds=300, base_mb=1200)


def benchmark_set() -> Needs:
    """For the slowest set or batch, which is within a few minutes."""
    return needs(300, 1500)


def field_experiment() -> Needs:
    return needs(900, 1500)


def chaos_batch(benchmark: Config, method: str = "") -> Needs:
    systems = ceil((len(benchmark["systems"]) or 130) / benchmark["batches"])
    return needs(20 * systems, 2000 if method == "chronos" else 400)
