"""Delimited text as people save it: where the table starts, and what separates its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import StringIO
from itertools import compress, islice
from pathlib import Path

import charset_normalizer
import pandas as pd

from echoshift.recordings import columns
from echoshift.recordings.cells import MISSING, looks_numeric

HEAD_BYTES, HEAD_LINES = 2**20, 1000  # The header must lie within both.
CHUNK_CELLS = 500_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Before version 3.1, pandas' default parser could be wrong in the last digit.
_EXACT_FLOATS = (
    {"float_precision": "round_trip"} if pd.__version__.split(".")[:2] < ["3", "1"] else {}
)
_SEPARATORS = ("\t", ";", "|", ",", " ")
_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|%|//|```)")  # A spreadsheet's #N/A is a cell.
_SUMMARY = re.compile(r"(^|[\t;|, ])\"?((grand )?totals?|sum|mean|average)\b", re.IGNORECASE)


def _encoding(head: bytes) -> str:
    """The first of the usual encodings that the library finds plausible."""
    found = charset_normalizer.from_bytes(head, cp_isolation=_ENCODINGS)
    if not found:
        raise ValueError("it is neither NetCDF nor UTF-8 text; save a workbook as CSV first")
    return min((match.encoding for match in found), key=[*_ENCODINGS, "ascii"].index)


def _cells(line: str, separator: str) -> list[str]:
    if comment := _COMMENT.match(line):
        line = line[comment.end() :]
    if separator == " ":
        line = line.replace("\t", " ").strip()
    parsed = next(
        csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True), []
    )
    return [cell.strip() for cell in parsed]


def _is_value(cell: str) -> bool:
    return looks_numeric(cell) or bool(re.match(r"\d+[-/:.]\d+[-/:.\dTZ+ ]*( ?[AP]M)?$", cell))


def _is_unrecorded(row: list[str]) -> bool:
    """A row of NA. One of dashes is more likely a row of units, or an underline."""
    return any(map(str.isalpha, "".join(row))) and all(cell.lower() in MISSING for cell in row)


def _separator(lines: list[str]) -> str:
    """The first separator that cuts most rows of data into several cells."""
    rows = [line for line in lines if re.search(r"\d", line) and not _COMMENT.match(line)][-50:]
    spaced_decimal_commas = all(re.search(r",\d+ +-?\d+,\d", line) for line in rows)
    for separator in _SEPARATORS:
        if separator == "," and spaced_decimal_commas:
            continue
        if sum(len(_cells(line, separator)) > 1 for line in rows) > len(rows) / 2:
            return separator
    return ","


def _header_line(
    rows: list[list[str]], is_data: list[bool], width: int, wanted: Sequence[str]
) -> int | None:
    """The first line with the most `wanted` names, or else the first that names every column."""

    def merit(line: int) -> tuple[int, bool, bool]:
        row = rows[line]
        found = sum(bool(columns.matches(name, row)) for name in wanted if len(row) > (width > 1))
        plausible = (
            not is_data[line] and width / 2 < sum(map(bool, row)) and not any(map(_is_value, row))
        )
        return found, plausible and len(row) == width, plausible and len(row) <= width

    data_lines = list(compress(range(len(rows)), is_data))
    best = max(range(data_lines[:100][-1]), key=merit, default=None)
    return best if best is not None and any(merit(best)) else None


def _aligned_names(header: str, width: int) -> list[str]:
    """Names that hold single spaces, where wider gaps or bracketed units make them unambiguous."""
    for gap in (r"\s{2,}|\t", r"\s+(?![\s(\[])"):
        if len(names := re.split(gap, header.strip().lstrip("#%").strip())) == width:
            return names
    raise ValueError(
        f"its rows have {width} cells between spaces, but its header does not: "
        "put quotes round cells that hold a space, or separate them with commas"
    )


@dataclass(frozen=True)
class Table:
    path: Path
    encoding: str
    separator: str
    names: list[str]  # Empty strings, if there is no header.
    skipped: int  # Lines before the first row of data.

    @classmethod
    def open(cls, path: Path, wanted: Sequence[str] = ()) -> "Table":
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
        encoding = _encoding(head)
        text = head.decode(encoding, errors="replace").removeprefix("\ufeff")
        lines = [line[:-1] for line in islice(StringIO(f"{text}\n", newline=None), HEAD_LINES)]
        separator = _separator(lines)
        rows = [_cells(line, separator) for line in lines]
        is_data = [
            any(map(_is_value, row)) and not _COMMENT.match(line)
            for line, row in zip(lines, rows, strict=True)
        ]
        if not any(is_data):
            raise ValueError("it has no rows of numbers")
        width = Counter(map(len, compress(rows, is_data))).most_common(1)[0][0]
        header = _header_line(rows, is_data, width, wanted)
        if header is None:
            return cls(path, encoding, separator, [""] * width, is_data.index(True))
        start = is_data.index(True, header + 1)  # Past a row of units.
        while _is_unrecorded(rows[start - 1]):
            start -= 1
        names = rows[header]
        if separator == " " and len(names) != width:
            names = _aligned_names(lines[header], width) if wanted else [""] * width
        return cls(path, encoding, separator, names, start)

    def _batches(self) -> Iterator[dict[int, str]]:
        """Lines by number. With one column, a blank line may be a missing value, and stays."""
        keep_blank, size = len(self.names) == 1, CHUNK_CELLS // len(self.names) + 1
        with self.path.open(encoding=self.encoding, errors="replace") as file:
            numbered = islice(enumerate(file, start=1), self.skipped, None)
            while batch := list(islice(numbered, size)):
                yield {
                    number: line.removeprefix("\ufeff")
                    for number, line in batch
                    if line[0].isdigit()
                    or ((keep_blank or not line.isspace()) and not _COMMENT.match(line))
                }

    def chunks(self, as_text: Sequence[int] = ()) -> Iterator[pd.DataFrame]:
        """Rows indexed by line number, with columns by position."""
        width = len(self.names)
        for lines in filter(None, self._batches()):
            last = next((n for n in reversed(lines) if lines[n].strip("\t;|, \n")), None)
            if last and _SUMMARY.search(lines[last]) and not _SUMMARY.search(lines[min(lines)]):
                raise ValueError(f"line {last} looks like a row of totals: remove it")
            # A spare column, announced by a first line of its own, catches rows that are too long.
            spare = ("- " if self.separator == " " else self.separator) * width + "-\n"
            try:
                frame = pd.read_csv(
                    StringIO(spare + "".join(lines.values())),
                    sep=r"\s+" if self.separator == " " else self.separator,
                    header=0,
                    names=range(width + 1),
                    index_col=False,
                    dtype=dict.fromkeys(as_text, "string"),
                    skipinitialspace=True,
                    skip_blank_lines=False,
                    **_EXACT_FLOATS,
                    low_memory=False,
                )
            except pd.errors.ParserError:
                raise self._ragged(lines) from None
            if frame[width].notna().any():
                raise self._ragged(lines)
            # A line break within quotes joins lines, after which the numbers are only near.
            yield frame.set_axis(list(lines)[: len(frame)]).drop(columns=width)

    def _ragged(self, lines: dict[int, str]) -> ValueError:
        for number, line in lines.items():
            if any((cells := _cells(line, self.separator))[len(self.names) :]):
                return ValueError(
                    f"line {number} has {len(cells)} cells, but the table has {len(self.names)} "
                    "columns. Is there a decimal comma, or a comma in a text, without quotes?"
                )
        return ValueError(f"a quote is left open, or a row is too long, after line {min(lines)}")
