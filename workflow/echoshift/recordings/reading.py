"""The one path from a table to a recording, whether the table was a file or an object."""

import gzip
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from echoshift.files.netcdf import is_netcdf
from echoshift.recordings import cells
from echoshift.recordings.clock import find_clock
from echoshift.recordings.columns import Column, locate
from echoshift.recordings.netcdf_tables import read_tables
from echoshift.recordings.recording import Recording, Sheet
from echoshift.recordings.table import read_table

STANDARD_STREAM = Path("-")
MOST_VALUES = 200_000_000  # To be held in memory: 1.6 GB.


def _without_padding(frames: Iterable[pd.DataFrame], timed: bool) -> Iterator[pd.DataFrame]:
    """An empty line is a missing sample only between two rows, and if no time shows the gap."""
    waiting: list[pd.DataFrame] = []
    for frame in frames:
        filled = frame.notna().to_numpy().any(axis=1)
        end = len(frame) - int(filled[::-1].argmax()) if filled.any() else 0
        if end:
            yield from [frame[filled]] if timed else [*waiting, frame[:end]]
            waiting = []
        waiting += [frame[end:]] * (end < len(frame) and not timed)


def recordings(
    sheet: Sheet, wanted: Sequence[Column] | None, time: str | None, label: str
) -> Iterator[Recording]:
    """The `wanted` columns, or else all but the time, a block of rows at a time."""
    chosen = None if wanted is None else locate(wanted, sheet.columns)
    if (first := next(frames := iter(sheet.frames), None)) is None:
        return
    parts, clock, read_time = find_clock(sheet, chosen, time, first) or ((), None, None)
    if chosen is None:
        chosen = [index for index in first if index not in (*parts, sheet.axis)]
    columns, place, done = tuple(sheet.columns[index] for index in chosen), first.index.name, 0
    marks = sheet.decimal_marks or [""] * len(sheet.columns)
    frames = chain([first], frames)
    for frame in _without_padding(frames, bool(clock)) if place == "line" else frames:
        found = [cells.numbers(frame[i].rename(sheet.columns[i].name), marks[i]) for i in chosen]
        times = read_time(frame) if read_time else np.arange(done, done + len(frame), dtype=float)
        table, places = np.column_stack([*found, times]), frame.index.to_numpy()
        if (infinite := np.argwhere(np.isinf(table))).size:
            row, column = infinite[0]
            name = sheet.columns[[*chosen, *parts][column]].name
            raise ValueError(f"{place} {places[row]}: {name!r} is infinite")
        yield Recording(table[:, :-1], columns, times, clock, places, place, label, sheet.sequence)
        done += len(frame)


def read_file(
    path: Path, wanted: Sequence[Column], time: str | None = None, codes: Sequence[str] = ()
) -> Iterator[Recording]:
    """NetCDF or delimited text; "-" is standard input. `time` names the time column, or is none."""
    label = "standard input" if path == STANDARD_STREAM else str(path)
    try:
        if path.is_file() and is_netcdf(path):
            for sheet in read_tables(path, wanted, time):
                yield from recordings(sheet, wanted, time, label)
            return
        opened: Any = gzip.open if path.suffix == ".gz" else open
        stream: Any
        with (
            nullcontext(sys.stdin.buffer)
            if path == STANDARD_STREAM
            else opened(path, "rb") as stream
        ):
            yield from recordings(read_table(stream, wanted, codes), wanted, time, label)
    except (ValueError, EOFError, RuntimeError) as error:
        raise ValueError(f"{label}: {error}") from None


def read_whole(
    paths: Sequence[Path], wanted: Sequence[Column], time: str | None, codes: Sequence[str]
) -> list[Recording]:
    """Every sequence of every file, with its columns named as `wanted` and in the first's units."""
    found, size = [], 0
    for path in paths:
        for _, sequence in groupby(read_file(path, wanted, time, codes), lambda r: r.sequence):
            blocks = []
            for block in sequence:
                blocks.append(block)
                if (size := size + block.values.size) > MOST_VALUES:
                    raise ValueError(f"{path}: over {MOST_VALUES:,} values; use a part of it")
            pairs = zip(wanted, blocks[0].columns or (), strict=True)
            wanted = tuple(Column(ours.name, ours.unit or theirs.unit) for ours, theirs in pairs)
            found.append(replace(Recording.joined(blocks), columns=wanted))
    if not found:
        raise ValueError(f"too few rows: {paths[0]} has none")
    return found
