"""Delimited text. The columns that the user wants show where the header is and what divides it."""

import codecs
import csv
import re
from collections.abc import Iterator, Sequence
from io import BufferedIOBase, IncrementalNewlineDecoder, StringIO
from itertools import chain, islice

import chardet
import numpy as np
import pandas as pd

from echoshift.recordings import cells
from echoshift.recordings.columns import Column, locate, named_alike
from echoshift.recordings.recording import Sheet

BLOCK_BYTES = 2**22  # Read at a time. A pipe gives what it has, which may be one line.
HEADER_LINES = 1000  # The header must lie within these.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252"]
_NUMERALS = frozenset("-0123456789")  # A line that starts with one is a row.
_SEPARATORS = ("\t", ";", "|", ",", " ")
_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|%|//|```)")  # A spreadsheet's #N/A is a cell.
_DATA = re.compile(r'(^|[\t;|, "])([+\-−]?[.,]?\d[\d.eEdD+\-−:/]*|NA|[nN]a[nN])($|[\t;|, "])')
_TOTALS = re.compile(r'\W*((grand )?totals?|sum|mean|average)"?[\t;|, ]', re.IGNORECASE)
# Before version 3.1, pandas' default parser could be wrong in the last digit.
_EXACT = {"float_precision": "round_trip"} if pd.__version__.split(".")[:2] < ["3", "1"] else {}
Lines = dict[int, str]
Way = tuple[str, list[Column]]


def _blocks(stream: BufferedIOBase) -> Iterator[Lines]:
    block = stream.read1(BLOCK_BYTES)
    encoding = chardet.detect(block[: 2**16], include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise ValueError("it is neither NetCDF nor text; save a workbook as CSV first")
    decode = codecs.getincrementaldecoder(encoding.replace("ascii", "utf-8"))("replace")
    decoder, rest, count = IncrementalNewlineDecoder(decode, translate=True), "", 1
    while block or rest:
        text = rest + decoder.decode(block, final=not block) + "\n" * (not block)
        *lines, rest = text.replace("\ufeff", "").split("\n")
        yield dict(enumerate(lines, count))
        block, count = block and stream.read1(BLOCK_BYTES), count + len(lines)


def _split(line: str, separator: str) -> list[str]:
    line = " ".join(line.split()) if separator == " " else line
    row = csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(row, [])]


def _as_header(line: str, wanted: Sequence[Column]) -> list[Way]:
    """Each way to divide a line so that it names every wanted column."""
    line = line[comment.end() :] if (comment := _COMMENT.match(line)) else line
    ways = [(separator, _split(line, separator)) for separator in _SEPARATORS]
    # Between spaces, a name may hold a space before its unit, or if the gaps are wider.
    ways += [(" ", re.split(gap, line.strip())) for gap in (r"\s+(?![\s(\[])", r"\s{2,}|\t")]
    titled = [(separator, [Column.of(title) for title in row]) for separator, row in ways]
    return [way for way in titled if all(named_alike(each, way[1]) for each in wanted)]


def _fits(line: str, separator: str, names: list[Column], wanted: Sequence[Column]) -> bool:
    """Whether a line has the header's width, and numbers or nothing in the wanted columns."""
    row = _split(line, separator)
    if any(row[len(names) :]) or (separator == " " and len(row) < len(names)):
        return False
    found = (cell for each in wanted for i in named_alike(each, names) for cell in row[i : i + 1])
    return all(cells.NUMBER.fullmatch(cell) or cell.lower() in cells.MISSING for cell in found)


def _find_header(
    lines: Iterator[tuple[int, str]], wanted: Sequence[Column], codes: Sequence[str]
) -> tuple[int, int, Way]:
    """The numbers of the header and of the first row of data, and how they divide."""
    ways: list[Way] = []
    header, doubtful, names = 0, None, list[str]()
    for number, line in islice(lines, HEADER_LINES):
        is_data = _DATA.search(line) or {*codes} & {*re.split(r'[\t;|, "]', line)}
        if ways and is_data and not _COMMENT.match(line):
            if fitting := [way for way in ways if _fits(line, *way, wanted)]:
                return header, number, fitting[0]
            doubtful, ways = (header, number, ways[0]), []  # Unless that header was a title.
        if found := _as_header(line, wanted):
            ways, header = found, number
        elif re.search(r"[^\W\d]", line) and not is_data:
            names = max(names, *(_split(line, mark) for mark in _SEPARATORS[:-1]), key=len)
    if doubtful:
        return doubtful
    if not ways:
        locate(wanted, list(map(Column.of, names)))
    raise ValueError("it has no rows of numbers")


def _frame(
    lines: Lines, separator: str, width: int, mark: str, codes: Sequence[str]
) -> pd.DataFrame:
    # A spare column, announced by a first line of its own, catches rows that are too long.
    spare = ("- " if separator == " " else separator) * width + "-"
    options = {"sep": r"\s+" if separator == " " else separator, "decimal": mark, **_EXACT}
    try:
        frame = pd.read_csv(
            StringIO("\n".join([spare, *lines.values(), ""])),
            header=0,
            names=range(width + 1),
            index_col=False,
            na_values=codes,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            **options,
        )
        # A line break within quotes joins lines, after which the numbers are only near.
        frame.index = pd.Index(np.fromiter(lines, np.int64, len(frame)), name="line")
        suspect = frame.index[frame[width].notna() | (frame[width - 1].isna() & (separator == " "))]
    except pd.errors.ParserError:
        frame, suspect = None, lines
    for number in suspect:
        row = _split(lines[number], separator)
        if any(row[width:]) or (separator == " " and 0 < len(row) < width):
            raise ValueError(
                f"line {number} has {len(row)} cells, but the header has {width}. Between spaces, "
                "a missing value must be written as NA, and a separator in a cell needs quotes"
            )
    if frame is None:
        raise ValueError(f"a quote is left open after line {min(lines)}")
    return frame.drop(columns=width)


def read_table(stream: BufferedIOBase, wanted: Sequence[Column], codes: Sequence[str]) -> Sheet:
    """Reads as far as the first row of data. `codes` are words that stand for a missing value."""
    blocks, head = _blocks(stream), Lines()

    def remembered() -> Iterator[tuple[int, str]]:
        for block in blocks:
            head.update(block)
            yield from block.items()

    header, start, (separator, names) = _find_header(remembered(), wanted, codes)
    headings = [head[number] for number in range(header, start)]  # Repeated after a restart.
    below = (_split(line, separator) for line in headings[1:] if not _COMMENT.match(line))
    if units := next((row for row in below if len(row) == len(names)), None):
        names = [Column.of(n.name, unit.strip("-=:")) for n, unit in zip(names, units, strict=True)]

    def is_row(number: int, line: str) -> bool:
        if _TOTALS.match(line) and not _TOTALS.match(head[start]):
            raise ValueError(f"line {number} looks like a row of totals: remove it")
        nonlocal header
        header = number if line == headings[0] else header
        blank = not line.strip() and len(names) > 1  # With one column, it is a missing value.
        return not (blank or [line] == headings[number - header :][:1] or _COMMENT.match(line))

    sample = pd.DataFrame(
        _split(head[n], separator) for n in range(start, start + 200) if n in head
    )
    numeric = [
        column[column.str.fullmatch(cells.NOT_A_DATE, na=False)] for _, column in sample.items()
    ]
    every = pd.concat(numeric).astype("string")
    mark = cells.decimal_mark(every) or "," * int(
        separator == ";" and every.str.contains(",").any()
    )

    def frames() -> Iterator[pd.DataFrame]:
        for block in chain([{n: head[n] for n in head if n >= start}], blocks):
            if rows := {
                n: line for n, line in block.items() if line[:1] in _NUMERALS or is_row(n, line)
            }:
                yield _frame(
                    rows, separator, len(names), mark if mark and separator != "," else ".", codes
                )

    marks = {i: cells.decimal_mark(column) for i, column in enumerate(numeric)}
    return Sheet(names, frames(), [marks.get(i) or mark for i in range(len(names))])
