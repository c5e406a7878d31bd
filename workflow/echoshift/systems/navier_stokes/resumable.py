"""A DNS that never loses work: checkpoints on a timer and on a signal."""

import logging
import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from threading import current_thread, main_thread

import xarray as xr
from filelock import FileLock, Timeout
from tqdm import tqdm

from echoshift.files import provenance
from echoshift.files.atomic import remove_leftovers
from echoshift.machine import require_memory, usable_cores
from echoshift.progress import progress
from echoshift.systems.navier_stokes import checkpoint
from echoshift.systems.navier_stokes.checkpoint import Checkpoint
from echoshift.systems.navier_stokes.instruments import Instruments, Plane
from echoshift.systems.navier_stokes.parameters import CHECKPOINT_SECONDS, COARSE_COST, Parameters
from echoshift.systems.navier_stokes.planes import Planes, remove_planes
from echoshift.systems.navier_stokes.series import to_dataset
from echoshift.systems.navier_stokes.simulation import Simulation, State
from echoshift.systems.navier_stokes.snapshots import Snapshots
from echoshift.systems.navier_stokes.velocity_field import Initial, as_field
from echoshift.systems.sampling import count_intervals

log = logging.getLogger(__name__)
LOCK_SECONDS = 5  # Lets a run that has just been told to stop finish saving.
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGUSR1, signal.SIGHUP)


@contextmanager
def _caught_signals() -> Iterator[list[int]]:
    caught: list[int] = []
    wanted = [
        number
        for number in STOP_SIGNALS
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN  # nohup
        if current_thread() is main_thread()  # No other may handle signals.
    ]
    previous = [signal.signal(number, lambda got, _: caught.append(got)) for number in wanted]
    try:
        yield caught
    finally:
        for number, handler in zip(wanted, previous, strict=True):
            signal.signal(number, handler)


@contextmanager
def _sole_use(path: Path, wait: bool) -> Iterator[None]:
    lock, busy = (
        FileLock(path.with_name(f".{path.name}.lock")),
        f"another process is running from the checkpoint {path}",
    )
    try:
        lock.acquire(timeout=LOCK_SECONDS)
    except Timeout:
        if not wait:
            raise OSError(busy) from None
        log.info("%s: waiting for it", busy)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _advance_with_checkpoints(
    simulation: Simulation,
    saved: Checkpoint,
    writer: Snapshots,
    planes: Planes | None,
    last_tick: int,
    path: Path,
    every: float,
) -> Checkpoint:
    flow, state = simulation.parameters, saved.state
    spent_before = saved.core_seconds - time.process_time()
    commits = tuple(dict.fromkeys([*saved.commits, provenance.commit()]))

    def save() -> Checkpoint:
        spent = spent_before + time.process_time()
        latest = replace(
            saved,
            state=simulation.on_host(state),
            core_seconds=spent,
            commits=commits,
            wisdom=simulation.wisdom,
        )
        try:
            if planes:
                planes.flush()
            checkpoint.save(latest, path)
        except OSError as error:
            raise OSError(
                f"cannot write the checkpoint {path}: {error.strerror}. Any earlier one is intact, "
                "so the same command resumes from it"
            ) from error
        return latest

    def work(at: State) -> float:
        fine = simulation.time(at) + flow.spin_up
        return max(fine, 0) + COARSE_COST * max(min(fine, 0) + flow.coarse_spin_up, 0)

    end = State(state.velocity, last_tick)
    with _caught_signals() as caught, progress(work(state), work(end)) as report:
        due = 0.0  # The first leg is saved at once, which shows that saving works.
        while state.tick < last_tick and not caught:
            state = simulation.advance(state, interrupted=lambda: bool(caught))
            writer.take(state)
            if planes:
                planes.take(state)
            report(work(state), f"t = {simulation.time(state):.1f} of {simulation.time(end):g}")
            if time.monotonic() >= due:
                save()
                due = time.monotonic() + every
        latest = save()
    if state.tick < last_tick:
        name, when = signal.Signals(caught[0]).name, simulation.time(state)
        log.warning("stopped by %s at t = %.6g; the same command resumes from %s", name, when, path)
        raise SystemExit(128 + caught[0])
    return latest


def simulate(
    parameters: Parameters,
    duration: float,
    path: str | PathLike[str],
    initial: Initial = None,
    device: str = "cpu",
    threads: int = 1,
    every: float = CHECKPOINT_SECONDS,
    wait: bool = False,
    probes: Sequence[Sequence[float]] = (),
    snapshots: str | PathLike[str] | None = None,
    snapshot_every: float | None = None,
    plane: str | None = None,
) -> xr.Dataset:
    """Start, resume or extend the run whose checkpoint is `path`, saving `every` so many seconds.

    A stop signal saves and raises SystemExit. If another process has the checkpoint, that is an
    error, unless we are to `wait` for it.
    """
    path, last_tick = Path(path), count_intervals(duration, parameters.interval)
    require_memory(parameters.expected_bytes(), f"a {parameters.grid}³ grid")
    instruments, field = (
        Instruments.of(parameters, probes, snapshots, snapshot_every),
        as_field(initial),
    )
    identity, where = checkpoint.identify(parameters, field), Plane.of(plane) if plane else None
    using = partial(
        Simulation, parameters, device, min(threads, usable_cores()), instruments.probes
    )
    simulation = None if path.exists() else using()  # A missing device leaves no lock file.
    with _sole_use(path, wait):
        remove_leftovers(path)
        if path.exists():
            saved = checkpoint.load(path, identity).with_probes(instruments.probes, path)
            estimated = {str(flow.grid): "" for flow in (parameters, parameters.coarser())}
            simulation = using(saved.wisdom or estimated)
            log.info("resuming from %s at t = %.6g", path, simulation.time(saved.state))
        else:
            simulation = simulation or using()
            remove_planes(path)
            saved = Checkpoint(simulation.start(field), identity, probes=instruments.probes)
            if device == "cpu":
                cost = tqdm.format_interval(parameters.expected_core_seconds(duration))
                start = simulation.time(saved.state)
                log.info("starting at t = %g; expect about %s on one core", start, cost)
        writer = Snapshots(simulation, instruments, identity, last_tick)
        writer.prepare(saved.state)
        if planes := Planes(simulation, where, path) if where else None:
            planes.take(saved.state)
        if saved.state.tick < last_tick:
            saved = _advance_with_checkpoints(
                simulation, saved, writer, planes, last_tick, path, every
            )
        series = to_dataset(simulation, saved.state, duration)
        series = series.assign(planes.dataset(last_tick + 1)) if planes else series
    return series.assign_attrs(
        {"snapshots": str(snapshots)} if snapshots else {},
        initial=identity["initial"],
        device=device,
        core_seconds=round(saved.core_seconds, 1),
        solver_commit=", ".join(saved.commits),
    )
