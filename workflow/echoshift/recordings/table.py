"""Delimited text. The columns that the user wants show where the header is and what divides it."""

import codecs
import csv
import re
from collections.abc import Iterator, Sequence
from io import BufferedIOBase, IncrementalNewlineDecoder, StringIO
from itertools import chain, islice, zip_longest

import chardet
import numpy as np
import pandas as pd

from echoshift.recordings import cells
from echoshift.recordings.columns import Column, locate, named_alike
from echoshift.recordings.options import Reading
from echoshift.recordings.recording import Sheet
from echoshift.recordings.stamps import spellings

BLOCK_BYTES = 2**22  # Read at a time. A pipe gives what it has, which may be one line.
HEADER_LINES = 1000  # The header must lie within these.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252"]
_NOT_A_NUMERAL = re.compile(r"\n[^-0-9]")  # Only a line that starts so may be no row.
_SEPARATORS = ("\t", ";", "|", ",", " ")
_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|%|//|```)")  # A spreadsheet's #N/A is a cell.
_TOTALS = re.compile(r'\W*((grand )?totals?|sum|mean|average)"?[\t;|, ]', re.IGNORECASE)
Lines = dict[int, str]
Way = tuple[str, list[Column]]


def _blocks(stream: BufferedIOBase) -> Iterator[Lines]:
    block = stream.read1(BLOCK_BYTES)
    encoding = chardet.detect(block[: 2**16], include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise ValueError(
            "it is not text or NetCDF, and its name does not end in .xlsx, .parquet or .mat"
        )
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
    line = re.sub(r'^\((".*")\)\s*$', r"\1", line)  # Some solvers write it as a list.
    ways = [(separator, _split(line, separator)) for separator in _SEPARATORS]
    # Between spaces, a name may hold a space before its unit, or if the gaps are wider.
    ways += [(" ", re.split(gap, line.strip())) for gap in (r"\s+(?![\s(\[])", r"\s{2,}|\t")]
    titled = [(separator, [Column.of(title) for title in row]) for separator, row in ways]
    return [way for way in titled if all(named_alike(each, way[1]) for each in wanted)]


def _is_number(cell: str) -> bool:
    """A width such as 20d begins like a number, but is none."""
    return bool(cells.NUMBER.fullmatch(cell)) or cell in cells.TRUTHS


def _filled(line: str, separator: str) -> set[int]:
    """Return the columns in which a line has a number or a time."""
    row = enumerate(_split(line, separator))
    return {i for i, cell in row if _is_number(cell) or (cell[:1].isdigit() and spellings(cell))}


def _fits(line: str, way: Way, wanted: Sequence[Column], codes: Sequence[str]) -> bool:
    """Whether a line has the header's width, and numbers or gaps in the wanted columns."""
    row, names = _split(line, way[0]), way[1]
    if any(row[len(names) :]) or (way[0] == " " and len(row) < len(names)) or _COMMENT.match(line):
        return False
    own = [cell for each in wanted for i in named_alike(each, names) for cell in row[i : i + 1]]
    blank = [cell in codes or cell.lower() in cells.MISSING for cell in own]
    marked = any(cell in codes or cell.lower() in ("na", "nan") for cell in own)
    given = all(gap or _is_number(cell) for cell, gap in zip(own, blank, strict=True))
    return given and (marked or bool(_filled(line, way[0])))


def _numbered(lines: Iterator[tuple[int, str]], wanted: Sequence[Column]) -> tuple[int, int, Way]:
    """Return the first line of numbers, with its columns named 1, 2 and so on."""
    for number, line in islice(lines, HEADER_LINES):
        for separator in _SEPARATORS if not _COMMENT.match(line) else ():
            names = [Column(str(k + 1)) for k in range(len(_split(line, separator)))]
            known = all(named_alike(each, names) for each in wanted)
            whole = len(names) > 1 or separator == _SEPARATORS[-1]
            if known and whole and _fits(line, (separator, names), wanted, ()):
                return number, number, (separator, names)
    raise ValueError(f"no line has numbers in the columns {', '.join(map(str, wanted))}")


def _find_header(
    lines: Iterator[tuple[int, str]], wanted: Sequence[Column], how: Reading
) -> tuple[int, int, Way]:
    """Return the numbers of the header and of the first row of data, and how they divide.

    The header is the last line that names the columns before a line has numbers in them. A line
    between the two is data only if it has a number or a time where that line has one.
    """
    ways: list[Way] = []
    header, between, names, numeric = 0, Lines(), list[str](), False
    for number, line in islice(lines, HEADER_LINES):
        if way := next((each for each in ways if _fits(line, each, wanted, how.codes)), None):
            filled = _filled(line, way[0])
            alike = (n for n, text in between.items() if filled & _filled(text, way[0]))
            return header, next(alike, number), way
        if how.header in (None, number) and (found := _as_header(line, wanted)):
            ways, header, between = found, number, {}
        elif any(_filled(line, mark) for mark in _SEPARATORS) and not _COMMENT.match(line):
            between[number], numeric = line, True
        elif re.search(r"[^\W\d]", line) and how.header in (None, number):
            names = max(names, *(_split(line, mark) for mark in _SEPARATORS[:-1]), key=len)
    if ways and between:  # Reading it will name what is wrong.
        return header, min(between), ways[0]
    if numeric and not names and not ways:
        raise ValueError("no line names its columns: give them by number, such as --output 2")
    if not ways:
        locate(wanted, list(map(Column.of, names)))
    raise ValueError("it has no rows of numbers")


def _frame(
    lines: Lines, separator: str, width: int, mark: str, codes: Sequence[str]
) -> pd.DataFrame:
    # A spare column, announced by a first line of its own, catches rows that are too long.
    spare = ("- " if separator == " " else separator) * width + "-"
    options = {"sep": r"\s+" if separator == " " else separator, "decimal": mark}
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


def _counts_its_columns(line: str) -> bool:
    """Whether a line is the header 0,1,2 or 1,2,3 that pandas writes for unnamed columns."""
    numbers = re.findall(r"[^\t;|, ]+", line)
    return any(numbers == [str(k + start) for k in range(len(numbers))] for start in (0, 1))


def read_table(stream: BufferedIOBase, wanted: Sequence[Column], how: Reading) -> Sheet:
    """Read as far as the first row of data. Columns that are wanted by number need no header."""
    blocks, head, codes = _blocks(stream), Lines(), how.codes

    def remembered() -> Iterator[tuple[int, str]]:
        for block in blocks:
            head.update(block)
            yield from block.items()

    first = next(lines := remembered(), (1, ""))
    by_number = all(each.name.isdigit() for each in wanted) and not _counts_its_columns(first[1])
    if how.header == 0 or (how.header is None and by_number):
        header, start, (separator, names) = _numbered(chain([first], lines), wanted)
    else:
        header, start, (separator, names) = _find_header(chain([first], lines), wanted, how)
    headings = [head[number] for number in range(header, start)]  # Repeated after a restart.
    below = (_split(line, separator) for line in headings[1:] if not _COMMENT.match(line))
    if units := next((row for row in below if len(row) == len(names)), None):
        units = [re.sub(r"^(\d+[a-z]|[\d.eE+-]+)$", "", unit).strip("-=:") for unit in units]
        names = [Column.of(each.name, unit) for each, unit in zip(names, units, strict=True)]

    def is_row(number: int, line: str) -> bool:
        if _TOTALS.match(line) and not _TOTALS.match(head[start]):
            raise ValueError(f"line {number} looks like a row of totals: remove it")
        nonlocal header
        header = number if [line] == headings[:1] else header
        blank = not line.strip() and len(names) > 1  # With one column, it is a missing value.
        return not (blank or [line] == headings[number - header :][:1] or _COMMENT.match(line))

    sample = (_split(head[n], separator) for n in range(start, start + 200) if n in head)
    numeric = [
        pd.Series([cell for cell in column if re.fullmatch(cells.NOT_A_DATE, cell)], dtype="string")
        for column in zip_longest(*sample, fillvalue="")
    ]
    every = pd.concat(numeric)
    mark = how.decimal or cells.decimal_mark(every)
    mark = mark or "," * int(separator == ";" and every.str.contains(",").any())

    def frames() -> Iterator[pd.DataFrame]:
        for block in chain([{n: head[n] for n in head if n >= start}], blocks):
            rows = block
            if _NOT_A_NUMERAL.search("\n".join(["", *block.values(), ""])):
                rows = {
                    n: line for n, line in block.items() if line[:1].isdigit() or is_row(n, line)
                }
            if rows:
                yield _frame(
                    rows, separator, len(names), mark if mark and separator != "," else ".", codes
                )

    marks = {i: how.decimal or cells.decimal_mark(column) for i, column in enumerate(numeric)}
    return Sheet(names, frames(), [marks.get(i) or mark for i in range(len(names))])
