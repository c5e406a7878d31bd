"""Files as people save them."""

import gzip
import re

import netCDF4
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

from echoshift.papers.dns_validation.decay_table import read_decay
from echoshift.recordings import netcdf_tables, table
from echoshift.recordings.columns import Column
from echoshift.recordings.dates import dates_of
from echoshift.recordings.forms import as_recordings
from echoshift.recordings.options import Reading
from echoshift.recordings.reading import read_file
from echoshift.recordings.recording import Recording

CLEAN = "time,flow,level\n0,1.5,-2.25\n0.5,2.5,\n1,1300.125,4\n1.5,0.001,5\n"
VALUES = np.array([[1.5, -2.25], [2.5, np.nan], [1300.125, 4], [0.001, 5]])
HEADER, BODY = CLEAN.split("\n", 1)


def read(path, content=None, names=("flow", "level"), **how):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    whole = Recording.joined(list(read_file(path, [*map(Column.of, names)], Reading(**how))))
    return whole.values, whole.seconds if whole.clock else None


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
    "milliseconds in the units row": f"{HEADER}\nms,l/s,m\n0,1.5,-2.25\n500,2.5,\n1000,1300.125,4\n"
    "1500,0.001,5\n",
    "header repeated": CLEAN.replace("\n1,", f"\n{HEADER}\n1,"),
    "a title that names the columns": "flow level\nRun 7\n\n" + CLEAN,
    "a remark": CLEAN.replace("\n", ",ok\n").replace("5,ok\n", "5,average flow reached\n"),
    "ruled": "time   flow level\n-----------\n" + BODY.replace(",\n", ",NA\n").replace(",", "\t"),
    "tabs and spaces": "# Force\n# Centre : (0 0 0)\n# Time \tflow level\n"
    + re.sub(r"(?m)^([\d.]+),(.*),(.*)", lambda m: f"{m[1]}\t{m[2]} {m[3] or 'nan'}", BODY),
    "minutes and seconds": re.sub(
        r"(?m)^(\d)(\.5)?,", lambda m: f"00:0{m[1]}{m[2] or '.0'},", CLEAN
    ),
    "durations": re.sub(r"(?m)^(\d)", r"0 days 00:00:0\1", CLEAN),
    "a row of widths": f"{HEADER}\n20d,14n,5s\n{BODY}",
    "units beside settings": f"{HEADER},start\ns,l/s,m,-3.0e-05\n{BODY}",
    "a solver's list": '"flow-file"\n"time" "flow etc.."\n("time" "flow" "level")\n'
    + BODY.replace(",\n", ",nan\n").replace(",", " "),
    "typographic minus": CLEAN.replace("-", "−"),
}


@pytest.mark.parametrize("size", [table.BLOCK_BYTES, 48])
@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_the_same_table_however_it_is_saved(tmp_path, monkeypatch, content, size):
    monkeypatch.setattr(table, "BLOCK_BYTES", size)
    values, time = read(tmp_path / "data.txt", content)
    np.testing.assert_array_equal(values, VALUES)
    assert time.tolist() == [0, 0.5, 1, 1.5]


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M", "%Y/%m/%d %H:%M", "%d.%m.%Y %H:%M", "%d/%m/%Y %H:%M",
     "%m/%d/%Y %I:%M %p", "%d/%m/%y %H:%M", "%d %b %Y %H:%M", "%Y-%m-%d,%H:%M:%S",
     "%m/%d/%Y %I:%M:%S.%f %p", "%d-%b-%y %H:%M", "%d.%m.%Y,%H:%M", "%m/%d/%y,%I:%M:%S %p"],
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
        (CLEAN.replace("0,1.5", "0,ERR"), "line 2: 'ERR' in column 'flow' is not a number"),
        (CLEAN.replace("0.001", "0,001"), "line 5 has 4 cells"),
        (CLEAN.replace("\n1,", "\nnoon,"), "line 4: 'noon'"),
        (CLEAN + "Total,1304,7\n", "line 6 looks like a row of totals"),
        ("flow\tlevel\n1,234\t5\n2,345\t6\n", "decimal comma or a thousands comma"),
        ("time,Flow,FLOW,level\n0,1,2,3\n", "'flow' could be any of"),
        (
            "time,flow,level\n01/02/2024,1,2\n01/03/2024,1,2\n",
            "day or month first: give --time-format",
        ),
        (BODY, "give them by number"),
        (HEADER, "no rows of numbers"),
        (b"PK\x03\x04\x81\x8d\x00\x90" * 99, "not text or NetCDF|no column"),
        ("time flow level p\n0 1 2 3\n1 2   3\n", "line 3 has 3 cells, but the header has 4"),
        ("a,flow,level,b\n0,1,2,3\nflow,a,level,b\n", "line 3: 'a' in column 'flow'"),
        ("t_cpu,t_sim,flow,level\n0,0,1,2\n3,1,1,2\n4,2,1,2\n", "'t_cpu' or 't_sim'.*--time"),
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
    monkeypatch.setattr(netcdf_tables, "CHUNK_ROWS", 3)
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
    chunks = list(read_file(tmp_path / "data.nc", [Column("flow")]))
    assert [(c.sequence[:2], c.values[:, 0].tolist()) for c in chunks] == [
        (("member", 0), [0, 2, 4]),
        (("member", 1), [1, 3, 5]),
    ]


def test_a_decay_table_is_read_by_position(tmp_path):
    (tmp_path / "decay.txt").write_text(
        "# A run\n# Time - Energy - Rate (-dE/dt)\n0.0 0.125 0.0005\n0.1 0.12 0.001\n"
    )
    assert read_decay(tmp_path / "decay.txt").dissipation.values.tolist() == [0.0005, 0.001]


def test_a_compressed_table(tmp_path):
    values, _ = read(tmp_path / "data.csv.gz", gzip.compress(CLEAN.encode()))
    np.testing.assert_array_equal(values, VALUES)


def test_a_word_can_be_declared_missing(tmp_path):
    (tmp_path / "data.csv").write_text("flow\nERR\n1\nERR\n2\n")
    (found,) = read_file(tmp_path / "data.csv", [Column("flow")], Reading(codes=["ERR"]))
    np.testing.assert_array_equal(found.values[:, 0], [np.nan, 1, np.nan, 2])


def test_thousands_points_are_settled_by_the_rest_of_the_table(tmp_path):
    values, _ = read(tmp_path / "data.csv", "flow;level\n1.300;0,5\n980;1,25\n")
    assert values.tolist() == [[1300, 0.5], [980, 1.25]]


@pytest.mark.parametrize(
    ("wanted", "title", "matches"),
    [
        ("u[0]", "u[1]", False),
        ("u", "u[1]", False),
        ("p (bar)", "p (psi)", False),
        ("P (mW)", "P (MW)", False),
        ("p (bar)", "P [BAR]", True),
        ("p (bar)", "p", True),
        ("flow rate", "Flow_Rate (l/s)", True),
    ],
)
def test_two_names_or_units_never_match(tmp_path, wanted, title, matches):
    frame = pd.DataFrame({title: [1.0, 3.0, 2.0]})
    for way_in in (
        lambda: read(tmp_path / "data.csv", frame.to_csv(index=False), [wanted]),
        lambda: as_recordings(frame, [Column.of(wanted)]),
    ):
        if matches:
            way_in()
        else:
            with pytest.raises(ValueError, match="there is no column"):
                way_in()


TIMES, WOBBLE = np.array([0, 1, 2, 3, 4, 5, 9, 10]) / 4, np.array([3, 1, 4, 1, 5, 9, 2, 6.0])


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        *[({name: TIMES}, name) for name in ("sim_time", "flow-time", "t_s", "Zeit", "aika")],
        ({"Date/Time": pd.Timestamp("2024-03-13") + pd.to_timedelta(TIMES, "s")}, "Date/Time"),
        ({"T": 293 + WOBBLE, "t": TIMES}, "t"),
        ({"n": range(8), "wall_time": TIMES**2, "time": TIMES}, "time"),
        ({"elapsed (ms)": 1000 * TIMES, "t_s": TIMES}, "elapsed (ms)"),
        ({"T": 293 + WOBBLE, "charge": WOBBLE.cumsum(), "day": [1, 2, 3, 4, 5, 6, 7, 1]}, None),
    ],
)
def test_files_and_tables_find_the_same_time(tmp_path, others, expected):
    frame = pd.DataFrame(others | {"flow": WOBBLE})
    frame.to_csv(tmp_path / "data.csv", index=False)
    wanted = [Column("flow")]
    for (found,) in (read_file(tmp_path / "data.csv", wanted), as_recordings(frame, wanted)):
        assert (found.clock and found.clock.name) == expected
        assert np.diff(found.seconds) == pytest.approx(np.diff(TIMES) if expected else 1)


def test_netcdf_oddities(tmp_path):
    stamps = pd.to_datetime(["2024-01-01", None, "2024-01-03", "2024-01-04"])
    variables = {"flow": ("time", [1.0, 2, 3, 4]), "ratio": ("time", [1, 2, 1, 2], {"units": 1})}
    variables["date"] = "time", [20240101] * 4
    xr.Dataset(variables, {"time": stamps}).to_netcdf(tmp_path / "data.nc")
    _, time = read(tmp_path / "data.nc", names=["flow"])
    np.testing.assert_array_equal(time / 86400, [0, np.nan, 2, 3])


@pytest.mark.parametrize("rows", [20, 200_000])
@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_DATA"])
@pytest.mark.parametrize("unlimited", [[], ["time"]])
def test_netcdf_that_is_cut_short_is_refused(tmp_path, rows, kind, unlimited):
    path, flow = tmp_path / "data.nc", np.arange(rows) / 2
    with netCDF4.Dataset(path, "w", format=kind) as file:
        file.history = "A long header. " * 40
        file.createDimension("time", None if unlimited else rows)
        file.createVariable("flow", "f8", "time")[:] = flow
    assert read(path, names=["flow"])[0][:, 0].tolist() == flow.tolist()
    with pytest.raises(ValueError, match="incomplete"):
        read(path, path.read_bytes()[:-16], ["flow"])


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("title", ["", "Rig 7, second run\n"])
def test_columns_without_a_header_go_by_number(tmp_path, separator, title):
    content = title + BODY.replace(",\n", ",nan\n").replace(",", separator)
    values, time = read(tmp_path / "data.txt", content, ["2", "3"])
    np.testing.assert_array_equal(values, VALUES)
    assert time.tolist() == [0, 0.5, 1, 1.5]


def test_options_settle_what_is_ambiguous(tmp_path):
    path = tmp_path / "data.csv"
    assert read(path, "flow\tlevel\n1,234\t5\n", decimal=",")[0][0, 0] == 1.234
    assert read(path, decimal=".")[0][0, 0] == 1234
    dated = "time,flow,level\n01/02/2024,1,2\n01/03/2024,1,2\n"
    assert np.diff(read(path, dated, time_format="%d/%m/%Y")[1]) == 29 * 86400
    assert read(path, "flow,level\n9,9\nlevel,flow\n1,2\n", header=3)[0].tolist() == [[2, 1]]
    assert read(path, "1,2\n3,4\n", ["2"], header=0)[0].tolist() == [[2], [4]]


def test_true_and_false_with_a_blank_are_numbers(tmp_path):
    values, _ = read(tmp_path / "data.csv", "flow,level\nTrue,1\n,2\nFALSE,3\n")
    np.testing.assert_array_equal(values[:, 0], [1, np.nan, 0])
    (found,) = as_recordings(pd.DataFrame({"open": [True, None, False]}))
    np.testing.assert_array_equal(found.values[:, 0], [1, np.nan, 0])


TABLE = pd.DataFrame({"time": [0, 0.5, 1, 1.5], "flow": VALUES[:, 0], "level": VALUES[:, 1]})


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame({"notes": ["none"]}).to_excel(writer, sheet_name="about", index=False)
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=3, startcol=1)
            writer.sheets[name]["A1"] = "Tank 3"


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.xlsx", lambda path: workbook(path, run=TABLE)),
        ("a.parquet", TABLE.to_parquet),
        ("b.parquet", TABLE.set_index("time").to_parquet),
        ("a.mat", lambda path: savemat(path, {"gain": 3, **TABLE.to_dict("list")})),
        ("b.mat", lambda path: savemat(path, TABLE.to_dict("list"), oned_as="column")),
    ],
)
def test_workbooks_parquet_and_matlab_files_give_the_same_table(tmp_path, name, write):
    write(tmp_path / name)
    values, time = read(tmp_path / name)
    np.testing.assert_array_equal(values, VALUES)
    assert time.tolist() == [0, 0.5, 1, 1.5]
    with pytest.raises(ValueError, match="no column 'height'"):
        read(tmp_path / name, names=["height"])
    with pytest.raises(ValueError, match=name):
        read(tmp_path / name, (tmp_path / name).read_bytes()[:150])


def test_a_workbook_has_dates_and_may_need_its_sheet_named(tmp_path):
    dated = TABLE.assign(time=pd.date_range("2024-03-01", periods=4, freq="12h"))
    workbook(tmp_path / "a.xlsx", one=TABLE, two=dated)
    with pytest.raises(ValueError, match="one, two all have the columns: give --sheet"):
        read(tmp_path / "a.xlsx")
    assert np.diff(read(tmp_path / "a.xlsx", sheet="two")[1]).tolist() == [43200] * 3


def test_a_matlab_struct_and_matrix_are_named_as_in_matlab(tmp_path):
    savemat(tmp_path / "a.mat", {"rig": {"y": VALUES}})
    values, _ = read(tmp_path / "a.mat", names=["rig.y[1]", "rig.y[2]"])
    np.testing.assert_array_equal(values, VALUES)


@pytest.mark.parametrize(("units", "step"), [("Days Since", 86400), ("weeks since", 604800)])
def test_units_of_time_in_any_case(tmp_path, units, step):
    time = "time", np.arange(4), {"units": f"{units} 2000-01-01"}
    xr.Dataset({"flow": ("time", VALUES[:, 0])}, {"time": time}).to_netcdf(tmp_path / "a.nc")
    (found,) = read_file(tmp_path / "a.nc", [Column("flow")])
    assert dates_of(found)[-1] == pd.Timestamp("2000-01-01") + pd.Timedelta(seconds=3 * step)


@pytest.mark.parametrize("day", ["2024-01-13", "13.01.2024", "01/13/2024"])
def test_stamps_may_omit_a_zero_fraction(tmp_path, day):
    rows = "".join(f"{day} 10:00:0{time:g},1,2\n" for time in TABLE.time)
    assert np.diff(read(tmp_path / "a.csv", f"{HEADER}\n{rows}")[1]).tolist() == [0.5] * 3


@pytest.mark.parametrize("name", ["T", "residence_time", "t_s"])
def test_python_takes_no_rising_input_for_the_time(name):
    frame = pd.DataFrame({name: np.linspace(20, 90, 8), "flow": WOBBLE})
    (found,), (named,) = as_recordings(frame), as_recordings(frame, time=name)
    assert [each.name for each in found.columns] == [name, "flow"] and found.clock is None
    assert [each.name for each in named.columns] == ["flow"] and named.clock.name == name
