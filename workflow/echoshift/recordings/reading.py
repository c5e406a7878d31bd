"""The one path from a table to a recording, whether the table was a file or an object."""

import gzip
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from echoshift.files.netcdf import is_netcdf
from echoshift.recordings import cells
from echoshift.recordings.clock import find_clock
from echoshift.recordings.columns import Column, locate
from echoshift.recordings.frames import WORKBOOKS, read_matlab, read_parquet, read_workbook
from echoshift.recordings.netcdf_tables import read_tables
from echoshift.recordings.options import AS_FOUND, Reading
from echoshift.recordings.recording import Recording, Sequenced, Sheet
from echoshift.recordings.sampling import steps_of
from echoshift.recordings.table import read_table

STANDARD_STREAM, PARQUET = Path("-"), (".parquet", ".pq")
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


def _blocks(
    sheet: Sheet, wanted: Sequence[Column] | None, how: Reading, label: str
) -> Iterator[Recording]:
    chosen = None if wanted is None else locate(wanted, sheet.columns)
    if (first := next(frames := iter(sheet.frames), None)) is None:
        return
    found = find_clock(sheet, chosen, how.time, first, how.time_format or "")
    parts, clock, read_time = found or ((), None, None)
    if chosen is None:
        chosen = [index for index in first if index not in (*parts, sheet.axis)]
    columns, place, done = tuple(sheet.columns[index] for index in chosen), first.index.name, 0
    marks = sheet.decimal_marks or [""] * len(sheet.columns)
    frames = chain([first], frames)
    for frame in _without_padding(frames, bool(clock)) if place == "line" else frames:
        values = [cells.numbers(frame[i].rename(sheet.columns[i].name), marks[i]) for i in chosen]
        numbered = np.arange(done, done + len(frame), dtype=float), None
        times, stamps = read_time(frame) if read_time else numbered
        table, places = np.column_stack([*values, times]), frame.index.to_numpy()
        if (infinite := np.argwhere(np.isinf(table))).size:
            row, column = infinite[0]
            name = sheet.columns[[*chosen, *parts][column]].name
            raise ValueError(f"{place} {places[row]}: {name!r} is infinite")
        where = places, place, label, sheet.sequence
        yield Recording(table[:, :-1], columns, times, clock, *where, stamps)
        done += len(frame)


def recordings(
    sheet: Sheet, wanted: Sequence[Column] | None, how: Reading, label: str
) -> Iterator[Recording]:
    """Yield the `wanted` columns, or else all but the time, a block of rows at a time.

    A table whose newest row comes first is read to its end, and reversed.
    """
    if (first := next(blocks := _blocks(sheet, wanted, how, label), None)) is None:
        return
    if (steps := steps_of(first)).size and (steps < 0).mean() > 0.5:
        yield Recording.joined([first, *blocks])[::-1]
    else:
        yield from chain([first], blocks)


def _runs_of(sheet: Sheet, name: str | None) -> Iterator[Sheet]:
    """Split a table by the column of that name, in the order in which its labels appear."""
    if name is None or sheet.sequence:
        yield sheet
        return
    (index,) = locate([Column.of(name)], sheet.columns)
    table, name = pd.concat(sheet.frames).dropna(how="all"), sheet.columns[index].name
    labels = table.pop(index).convert_dtypes().astype("string").str.strip().rename(name)
    cells.refuse(labels.fillna(""), labels.isna(), "names no run")
    for number, (label, rows) in enumerate(table.groupby(labels, sort=False)):
        yield sheet._replace(frames=[rows], sequence=Sequenced(name, number, label))


def sheets(path: Path, wanted: Sequence[Column], how: Reading) -> Iterator[Sheet]:
    """Yield a file's tables, which have the `wanted` columns among others."""
    suffix, stream = path.suffix.lower(), sys.stdin.buffer if path == STANDARD_STREAM else None
    if suffix in WORKBOOKS:
        yield read_workbook(path, wanted, how)
    elif suffix == ".mat":
        yield read_matlab(path, wanted)
    elif suffix in PARQUET:
        yield read_parquet(path)
    elif path.is_file() and is_netcdf(path):
        yield from read_tables(path, wanted, how)
    else:
        opened: Any = gzip.open if suffix == ".gz" else open
        with nullcontext(stream) if stream else opened(path, "rb") as stream:
            yield read_table(cast(Any, stream), wanted, how)


def read_file(path: Path, wanted: Sequence[Column], how: Reading = AS_FOUND) -> Iterator[Recording]:
    """Read any kind of file, one run after the other. "-" is text on standard input."""
    label = "standard input" if path == STANDARD_STREAM else str(path)
    try:
        for sheet in sheets(path, wanted, how):
            for run in _runs_of(sheet, how.runs):
                yield from recordings(run, wanted, how, label)
    except (ValueError, EOFError, RuntimeError) as error:
        raise ValueError(f"{label}: {error}") from None


def read_whole(paths: Sequence[Path], wanted: Sequence[Column], how: Reading) -> list[Recording]:
    """Every sequence of every file, with its columns named as `wanted` and in the first's units."""
    found, size = [], 0
    for path in paths:
        for _, sequence in groupby(read_file(path, wanted, how), lambda r: r.sequence):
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
