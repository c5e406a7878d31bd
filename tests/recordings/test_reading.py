"""Files as people save them."""

import netCDF4
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from echoshift.papers.dns_validation.decay_table import read_decay
from echoshift.recordings import reading as recording
from echoshift.recordings import table
from echoshift.recordings.reading import read_chunks

CLEAN = "time,flow,level\n0,1.5,-2.25\n0.5,2.5,\n1,1300.125,4\n1.5,0.001,5\n"
VALUES = np.array([[1.5, -2.25], [2.5, np.nan], [1300.125, 4], [0.001, 5]])
HEADER, BODY = CLEAN.split("\n", 1)


def read(path, content=None, names=("flow", "level"), time=None):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    chunks = list(read_chunks(path, names, time))
    times = [c.time * c.clock.seconds for c in chunks if c.clock]
    return np.vstack([c.values for c in chunks]), np.concatenate(times) if times else None


SAME = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "points for thousands": CLEAN.replace(",", ";").replace(".", ",").replace("1300", "1.300"),
    "commas for thousands": CLEAN.replace("1300.125", '"1,300.125"'),
    "quoted decimal commas": "".join(
        '"' + line.replace(",", '"|"').replace(".", ",").replace("|", ",") + '"\n'
        for line in CLEAN.split()
    ),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": "  time     flow  level\n0  1.5  -2.25\n 0.5  2.5  NA\n1   1300.125 4\n1.5  1e-3  5",
    "aligned with units": "time [s] flow (l/s) level\n"
    + BODY.replace(",\n", ",nan\n").replace(",", " "),
    "savetxt": "# " + CLEAN.replace(",\n", ",nan\n").replace(",", " "),
    "BOM and CRLF": b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": (
        "Température, mesurée à Genève\n" + CLEAN.replace("level", "level (°C)")
    ).encode("cp1252"),
    "title and comments": "Tank 3, flow and level, 2024\n\n# rig, 5\nOperator,7\n" + CLEAN,
    "units row": f"{HEADER}\ns,l/s,-\n{BODY}",
    "blank rows": CLEAN.replace("\n1,", "\n\n  \n,,\n# a note\n1,") + ",,\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separator in the rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "letter case": CLEAN.replace(HEADER, "Time, FLOW , Level"),
    "pandas index": ","
    + "".join(
        f"{i - 1 if i else ''}{',' if i else ''}{line}\n" for i, line in enumerate(CLEAN.split())
    ),
    "milliseconds": "t (ms),flow,level\n0,1.5,-2.25\n500,2.5,#N/A\n1000,1300.125,4\n1500,1D-3,5\n",
    "typographic minus": CLEAN.replace("-", "−"),
}


@pytest.mark.parametrize("cells", [table.CHUNK_CELLS, 9])
@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_the_same_table_however_it_is_saved(tmp_path, monkeypatch, content, cells):
    monkeypatch.setattr(table, "CHUNK_CELLS", cells)
    values, time = read(tmp_path / "data.txt", content)
    np.testing.assert_array_equal(values, VALUES)
    assert time.tolist() == [0, 0.5, 1, 1.5]


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M", "%Y/%m/%d %H:%M", "%d.%m.%Y %H:%M", "%d/%m/%Y %H:%M",
     "%m/%d/%Y %I:%M %p", "%d/%m/%y %H:%M", "%d %b %Y %H:%M", "%Y-%m-%d,%H:%M:%S"],
)  # fmt: skip
def test_dates_however_they_are_spelt(tmp_path, spelling):
    dates = pd.date_range("2024-02-01", periods=60, freq="h")
    header = "date,time" if "," in spelling else "timestamp"
    rows = "".join(f"{date:{spelling}},{i},2\n" for i, date in enumerate(dates))
    _, time = read(tmp_path / "data.csv", f"{header},flow,level\n{rows}")
    assert time.tolist() == [date.timestamp() for date in dates]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("level", "height"), "no column 'level'; the columns are time, flow, height"),
        (CLEAN.replace("2.5,", "inf,"), "line 3: 'flow' is infinite"),
        (CLEAN.replace("2.5,", "#DIV/0!,"), "line 3: '#DIV/0!' in column 'flow' is not a number"),
        (CLEAN.replace("0.001", "0,001"), "line 5 has 4 cells"),
        (CLEAN.replace("\n1,", "\nnoon,"), "line 4: 'noon'"),
        (CLEAN + "Total,1304,7\n", "line 6 looks like a row of totals"),
        ("flow\tlevel\n1,234\t5\n2,345\t6\n", "decimal comma or a thousands comma"),
        ("time,Flow,FLOW,level\n0,1,2,3\n", "'flow' could be any of"),
        ("time,flow,level\n01/02/2024,1,2\n01/03/2024,1,2\n", "day or month first"),
        (BODY, "the columns are unnamed"),
        (HEADER, "no rows of numbers"),
        (b"PK\x03\x04\x81\x8d\x00\x90" * 99, "neither NetCDF nor"),
    ],
)
def test_what_cannot_be_read_names_the_cause(tmp_path, content, message):
    with pytest.raises(ValueError, match=message.replace("!", ".")):
        read(tmp_path / "data.csv", content)


@pytest.mark.parametrize(
    ("content", "names"), [("flow,level\n1,2\n,\n3,4\n", ["flow"]), ("flow\n1\n\n3\n\n", ["flow"])]
)
def test_without_times_an_empty_row_is_a_missing_one(tmp_path, content, names):
    np.testing.assert_array_equal(
        read(tmp_path / "data.csv", content, names)[0][:, 0], [1, np.nan, 3]
    )


@given(
    st.lists(st.tuples(*[st.floats(allow_infinity=False, allow_nan=False)] * 2), min_size=1),
    st.sampled_from(",;\t |"),
)
def test_numbers_come_back_exactly(tmp_path_factory, rows, separator):
    lines = [separator.join(map(str, row)) for row in [("flow", "level"), *rows]]
    values, _ = read(tmp_path_factory.mktemp("table") / "data.csv", "\n".join(lines))
    assert values.tolist() == list(map(list, rows))


def test_netcdf_with_packing_fill_values_and_time_units(tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "CHUNK_ROWS", 3)
    with netCDF4.Dataset(tmp_path / "data.nc", "w", format="NETCDF3_CLASSIC") as file:
        file.createDimension("obs", 4)
        file.createDimension("station", 1)
        file.createVariable("when", "i4", "obs").units = "minutes since 2000-01-01"
        file["when"][:] = [0, 10, 20, 30]
        file.createVariable("Flow", "i2", ("obs", "station"), fill_value=-99).setncatts(
            {"scale_factor": 0.5, "add_offset": 10.0}
        )
        file["Flow"][:, 0] = np.ma.masked_equal([11.5, 0, 9, 10], 0)
        file.createVariable("level", "f4", ("station", "obs"))[0, :3] = [
            1,
            2,
            3,
        ]  # The last is unwritten.
    values, time = read(tmp_path / "data.nc")
    np.testing.assert_array_equal(values, [[11.5, 1], [np.nan, 2], [9, 3], [10, np.nan]])
    assert time.tolist() == [0, 600, 1200, 1800]


def test_netcdf_members_are_separate_sequences(tmp_path):
    values = np.arange(6.0).reshape(3, 2)
    xr.Dataset({"flow": (("time", "member"), values)}, {"time": [0, 1, 2]}).to_netcdf(
        tmp_path / "data.nc"
    )
    chunks = list(read_chunks(tmp_path / "data.nc", ["flow"]))
    assert [(c.sequence, c.values[:, 0].tolist()) for c in chunks] == [
        (("member", 0), [0, 2, 4]),
        (("member", 1), [1, 3, 5]),
    ]


def test_a_decay_table_is_read_by_position(tmp_path):
    (tmp_path / "decay.txt").write_text(
        "# A run\n# Time - Energy - Rate (-dE/dt)\n0.0 0.125 0.0005\n0.1 0.12 0.001\n"
    )
    assert read_decay(tmp_path / "decay.txt").dissipation.values.tolist() == [0.0005, 0.001]
