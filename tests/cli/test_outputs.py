"""No file that the user did not name is lost, and a failure leaves every old output."""

import gzip
import os
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from echoshift import TransferESN
from echoshift.files.atomic import remove_leftovers, replacing
from echoshift.sensor import from_files

FIT = "fit --source source.csv --target target.csv --input x --output z --members 1 --size 10"
PREDICT = "predict m.nc target.csv --out"


@pytest.fixture
def expected(command, lorenz_frames):
    """The predictions of a model m.nc. Its z is a linear filter of x, which is quick to fit."""
    for name, frame in zip(("source", "target"), lorenz_frames, strict=False):
        frame[:20.0].assign(z=frame.x + frame.x.shift(fill_value=0)).to_csv(f"{name}.csv")
    assert command(f"{FIT} --model m.nc").exit_code == 0
    return command(f"{PREDICT} -").stdout


def test_the_default_plot_replaces_only_its_own_earlier_self(command, expected):
    Path("thesis.pdf").write_text("years of work")
    for model in ("thesis.nc", "thesis.nc", "m.nc", "rig.v1", "rig.v2"):
        assert command(f"{FIT} --model {model}").exit_code == 0
    assert Path("thesis.pdf").read_text() == "years of work"
    plots = {path.stem for path in Path().glob("*.pdf")}
    assert plots == {"thesis", "thesis-fit", "m", "rig.v1", "rig.v2"}


def test_two_writers_of_one_file_each_write_their_own(tmp_path):
    with replacing(tmp_path / "out.csv") as first:
        first.write_text("first")
        with replacing(tmp_path / "out.csv") as second:
            second.write_text("second")
        assert (tmp_path / "out.csv").read_text() == "second"
    assert [path.read_text() for path in tmp_path.iterdir()] == ["first"]


def test_only_a_files_own_leftovers_are_removed(tmp_path):
    kept = {"run.npz", ".run.npz", ".run.npz.lock", ".run.2.0123abcd.partial.npz"}
    for name in (*kept, ".run.0123abcd.partial.npz"):
        (tmp_path / name).touch()
    remove_leftovers(tmp_path / "run.npz")
    assert {path.name for path in tmp_path.iterdir()} == kept


def test_links_pipes_compression_and_modes_are_respected(command, expected):
    assert expected.startswith("time,z,z_low,z_high,extrapolated\n0,,,,0\n")
    Path("real.csv").touch(mode=0o600)
    Path("link.csv").symlink_to("real.csv")
    os.mkfifo("fifo")
    with ThreadPoolExecutor() as pool:
        piped = pool.submit(Path("fifo").read_text)
        for out in ("link.csv", "o.csv.gz", "fifo"):
            assert command(f"{PREDICT} {out}").exit_code == 0
    assert Path("link.csv").is_symlink()
    assert Path("real.csv").stat().st_mode & 0o777 == 0o600
    unpacked = gzip.decompress(Path("o.csv.gz").read_bytes()).decode()
    assert Path("real.csv").read_text() == piped.result() == unpacked == expected


def test_a_destination_that_cannot_be_written_is_found_first(command, expected, monkeypatch):
    monkeypatch.setattr(from_files, "_source", None)
    Path("kept.nc").write_text("kept")
    Path("kept.nc").chmod(0o444)
    for line in (f"{FIT} --model", PREDICT, "dns --grid 8 --viscosity 1 --duration 1 --out"):
        for path in ("kept.nc", "source.csv/m.nc"):
            result = command(f"{line} {path}")
            assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
            assert "cannot write" in result.stderr
    assert Path("kept.nc").read_text() == "kept"
    assert not list(Path().glob("*.npz"))


def test_damage_anywhere_in_a_model_is_refused(expected):
    whole = Path("m.nc").read_bytes()
    harmed = [whole[:at] + bytes(512) + whole[at + 512 :] for at in range(0, len(whole), 3001)]
    for content in {*harmed, whole[:-512] + bytes(512), whole[:-9]} - {whole}:
        Path("harmed.nc").write_bytes(content)
        with pytest.raises((ValueError, OSError), match=r"damaged|HDF error"):
            TransferESN.load("harmed.nc")


@pytest.mark.parametrize("line", [f"{FIT} --model m.nc", f"{PREDICT} out.nc", f"{PREDICT} out.csv"])
def test_a_full_disk_is_one_line_and_leaves_every_old_output(expected, line):
    for name in ("out.nc", "out.csv"):
        Path(name).write_text("earlier work")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = subprocess.run(
        [
            sys.executable,
            "-B",
            "-m",
            "echoshift",
            *line.split(),
            *["--seed", "1"] * ("fit" in line),
        ],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_between_pipes_each_row_is_answered_before_the_next_is_sent(expected):
    header, *rows = Path("target.csv").read_text().splitlines(keepends=True)
    command = [sys.executable, "-m", "echoshift", "predict", "m.nc", "-", "--out", "-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(["timeout", "120", *command], **pipes) as process:
        process.stdin.write(header + rows[0])
        found = [process.stdout.readline(), process.stdout.readline()]
        for row in rows[1:350]:
            process.stdin.write(row)
            found.append(process.stdout.readline())
    live, batch = (np.genfromtxt(lines, delimiter=",") for lines in (found, expected.split()[:351]))
    assert np.isfinite(live[-1]).all()
    np.testing.assert_allclose(live, batch, atol=1e-7)
