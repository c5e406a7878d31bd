"""A recording on a model's regular grid, and the model's answers back at the recording's rows."""

import logging
from math import ceil, floor

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from echoshift.esn.interpolation import COINCIDENT, LONGEST_STEP, WIDEST_STENCIL, interpolate
from echoshift.esn.readout import Array
from echoshift.esn.segments import runs
from echoshift.messages import notes
from echoshift.recordings.recording import Places, Recording
from echoshift.recordings.sampling import SAME_RATE, Sampling, require_one_run
from echoshift.recordings.timeline import HEAD_ROWS, Timeline

FILTER_RADIUS, FILTER_BETA = 8, 8.0  # A Kaiser window: flat to 2/3 of Nyquist, and 80 dB down.
_STENCIL_RADIUS = ceil(WIDEST_STENCIL * LONGEST_STEP)


def _low_pass(fine: Array, factor: int) -> Array:
    """Every `factor`th value, with what the coarser grid cannot hold filtered out."""
    from scipy.signal import firwin  # Its import is slow, and few recordings need it.

    radius = FILTER_RADIUS * factor
    taps = firwin(2 * radius + 1, 1 / factor, window=("kaiser", FILTER_BETA))
    coarse = np.full(len(fine[::factor]), np.nan)
    for run in runs(fine[:, None]):
        padded = np.pad(fine[run], radius, "reflect", reflect_type="odd")
        windows = sliding_window_view(padded, len(taps))[-run.start % factor :: factor]
        first = ceil(run.start / factor)
        coarse[first : first + len(windows)] = np.einsum("ij,j->i", windows, taps)
    return coarse


class Resampler:
    """Takes a recording a block at a time. Where the blocks end changes nothing.

    Rows that lie on the grid pass through at once and unchanged. Others wait for their neighbours.
    """

    def __init__(self, sampling: Sampling, first: Recording) -> None:
        self._timeline, self._held, self._incomplete = (
            Timeline(sampling, first),
            first[:0],
            Places(),
        )
        self._nodes, self._values = np.empty(0), first.values[:0]
        self._next, self._thinning = 0, 1

    def push(self, block: Recording, last: bool) -> tuple[Recording, Array, Array]:
        """The rows that could be placed, their positions, and the next values on the grid.

        Those are NaN in a gap.
        """
        block, timeline = Recording.joined([self._held, block]), self._timeline
        require_one_run(block)
        count = len(block) if timeline.step else timeline.rows_on_grid(block)
        rest = block[count:]
        positions, grid = self._advance(block[:count], last and not len(rest))
        if len(rest) >= (1 if last else HEAD_ROWS):
            timeline.learn_rate(rest)
            assert timeline.interval and timeline.step
            self._thinning = max(1, ceil(timeline.interval / timeline.step - 0.25))
            positions, grid = map(
                np.concatenate, zip((positions, grid), self._advance(rest, last), strict=True)
            )
        self._held = block[len(positions) :]
        return block[: len(positions)], positions, grid

    def _advance(self, block: Recording, last: bool) -> tuple[Array, Array]:
        before, positions = self._timeline.end, self._timeline.place(block)
        self._incomplete.add(block, np.isnan(block.values).any(axis=1) | np.isnan(positions))
        # Of rows with one time, the first counts.
        new = positions > np.fmax.accumulate(np.concatenate([[before], positions]))[:-1]
        nodes = np.concatenate([self._nodes, positions[new]])
        values = np.vstack([self._values, block.values[new]])
        columns = [(nodes[~np.isnan(each)], each[~np.isnan(each), None]) for each in values.T]
        stop = floor(self._timeline.end) + 1 if last else min(self._settled(n) for n, _ in columns)
        stop = max(stop, self._next)
        grid = np.column_stack([self._on_grid(*column, stop) for column in columns])
        recent = nodes >= stop - _STENCIL_RADIUS - FILTER_RADIUS
        self._nodes, self._values, self._next = nodes[recent], values[recent], stop
        return positions, grid

    def _settled(self, nodes: Array) -> int:
        """The first grid point that later rows could still change."""
        end = self._timeline.end
        known = max(
            end - _STENCIL_RADIUS, nodes[-WIDEST_STENCIL] if len(nodes) >= WIDEST_STENCIL else -1
        )
        if self._thinning > 1:
            return floor(known) + 1 - FILTER_RADIUS
        stop = max(floor(known) + 1, self._next)
        measured = set(nodes[-WIDEST_STENCIL:].tolist())
        while stop in measured:
            stop += 1
        return stop

    def _on_grid(self, nodes: Array, values: Array, stop: int) -> Array:
        if self._thinning == 1:
            return interpolate(nodes, values, np.arange(self._next, stop, dtype=float))[:, 0]
        edges = self._thinning * np.array([self._next - FILTER_RADIUS, stop + FILTER_RADIUS])
        fine = interpolate(nodes, values, np.arange(*edges) / self._thinning)[:, 0]
        return _low_pass(fine, self._thinning)[FILTER_RADIUS:-FILTER_RADIUS]

    def report(self, gaps: bool = True) -> None:
        """Say in one line which column is the time, what was resampled, and any `gaps`."""
        timeline, block, changes = self._timeline, self._held, []
        step, interval = timeline.step, timeline.interval
        if step and interval and abs(step / interval - 1) > SAME_RATE:
            how = "low-pass filtered and thinned" if self._thinning > 1 else "interpolated"
            changes.append(f"its steps of about {step:.4g} are {how} to {interval:.4g}")
        elif timeline.uneven:
            changes.append(f"its uneven steps are interpolated to {interval:.4g}")
        for places, what in (
            (timeline.dropouts, "lost samples are interpolated before"),
            (
                self._incomplete,
                "missing values are interpolated, or split it if over 3 in a row, at",
            ),
            (timeline.gaps, "it is split by a gap, and warms up again, at"),
        ):
            changes += [f"{what} {places}"] * bool(places.count and gaps)
        # A file's runs share their time.
        if changes or (gaps and not (block.sequence and block.sequence[1])):
            message = "; ".join([describe_clock(block), *(changes or ["nothing is resampled"])])
            notes.log(logging.WARNING if changes else logging.INFO, "%s.", message)


def describe_clock(recording: Recording) -> str:
    if not (clock := recording.clock):
        return f"{recording.label}: there is no time column, so rows count as evenly spaced"
    return (
        f"{recording.label}: {clock.name!r} {'numbers the rows' if clock.counts else 'is the time'}"
    )


class Answers:
    """Holds rows until the model has answered the grid points around them."""

    def __init__(self) -> None:
        self._rows: list[Recording] = []
        self._positions, self._first = np.empty(0), 0
        self._smooth, self._bounds = list[Array](), list[Array]()

    def push(
        self, rows: Recording, positions: Array, smooth: Array, bounds: Array, last: bool
    ) -> tuple[Recording, Array, Array, Array]:
        """`smooth` is interpolated. Of `bounds`, a row gets the larger of its two neighbours'."""
        rows, at = (
            Recording.joined([*self._rows, rows]),
            np.concatenate([self._positions, positions]),
        )
        smooth, bounds = np.vstack([*self._smooth, smooth]), np.vstack([*self._bounds, bounds])
        local = np.nan_to_num(at - self._first, nan=-LONGEST_STEP)
        waiting = np.ceil(local) + (WIDEST_STENCIL - 2) * (local % 1 > 0) >= len(smooth)
        waiting &= ~np.isnan(at)
        count = len(at) if last or not waiting.any() else int(waiting.argmax())
        local, nodes = local[:count], np.flatnonzero(~np.isnan(smooth).any(axis=1))
        values = interpolate(nodes.astype(float), smooth[nodes], local, 1 - COINCIDENT)
        padded = np.vstack([bounds, np.full((1, bounds.shape[1]), np.nan)])
        below, above = (
            padded[side(local).astype(int).clip(-1, len(bounds))] for side in (np.floor, np.ceil)
        )
        values[np.isnan(below).any(axis=1)] = np.nan  # Nothing is answered during a warm-up.
        oldest = np.nanmin([*at[count:], self._first + len(smooth)])
        done = max(floor(oldest) - self._first - 2 * WIDEST_STENCIL, 0)
        self._rows, self._positions, self._first = [rows[count:]], at[count:], self._first + done
        self._smooth, self._bounds = [smooth[done:]], [bounds[done:]]
        return (
            rows[:count],
            at[:count],
            values,
            np.where(np.isnan(below), np.nan, np.fmax(below, above)),
        )
