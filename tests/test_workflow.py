"""The workflow itself, on config/tiny.yaml, in a copy whose path has a space."""

import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typst
import xarray as xr
import yaml
from matplotlib.image import imread

from echoshift.experiments.claims import judge
from echoshift.io import netcdf

ROOT = Path(__file__).parents[1]
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
TINY = ["--configfile", "config/tiny.yaml", "mine.yaml"]
SIMULATIONS = {"simulate", "dns_member", "dns_series"}
LOGISTIC = """
from echoshift.io.labelled import labelled

def simulate(duration, interval, rate=3.9):
    x = [0.3]
    for _ in range(duration + 1):
        x.append(rate * x[-1] * (1 - x[-1]))
    return labelled(
        x=("member time", [x[1:]], "x"), y=("member time", [x[:-1]], "the x before")
    ).assign_attrs(system="logistic", interval=interval)
"""


def snakemake(folder, *arguments, succeeds=True):
    done = subprocess.run([*SNAKEMAKE, *arguments], cwd=folder, capture_output=True, text=True)
    said = done.stdout + done.stderr
    assert (done.returncode == 0) == succeeds, said[-4000:]
    return said


def pending(folder, *arguments):
    said = snakemake(folder, "--dry-run", *TINY, *arguments)
    return set(re.findall(r"^(\w+) +\d+$", said, re.MULTILINE)) - {"total", "all"}


@pytest.fixture(scope="module")
def built(tmp_path_factory, lorenz_frames):
    folder = tmp_path_factory.mktemp("workflow") / "a clone"
    for part in ("config", "envs", "paper", "profiles", "workflow"):
        shutil.copytree(ROOT / part, folder / part)
    shutil.copy(ROOT / "Snakefile", folder)
    for name, frame in zip(("my source", "my target"), lorenz_frames, strict=False):
        frame.rename(columns={"z": "it's $(z)"}).to_csv(folder / f"{name}.csv")
    files = {"source": "my source.csv", "target": "my target.csv"}
    entry = files | {"input": "x", "output": "it's $(z)", "members": 2, "size": 20}
    (folder / "mine.yaml").write_text(yaml.safe_dump({"own_data": {"rig": entry}}))
    snakemake(folder, "--cores", "8", *TINY)
    return folder


@contextmanager
def appended(file, text):
    before = file.read_text()
    file.write_text(before + text)
    yield
    file.write_text(before)


def test_every_public_result_is_there(built):
    results = built / "results"
    figures = [f"transfer_fig{n}" for n in range(1, 8)] + [f"hybrid_fig{n}" for n in range(1, 4)]
    assert all(
        (results / f"figures/{name}.{kind}").stat().st_size > 5000
        for name in figures
        for kind in ("pdf", "png")
    )
    assert (results / "paper.pdf").read_bytes().startswith(b"%PDF")
    sweep = xr.load_dataset(results / "transfer/turbulence/sweep.nc")
    assert (sweep.mse.dims, sweep.mu[0], sweep.mu[-1]) == (("sample", "mu"), 0, np.inf)
    horizon = xr.load_dataset(results / "forecast/ks19/horizons.nc").horizon
    assert horizon.dims == ("model", "size", "realization", "start")
    target = xr.load_dataset(results / "series/turbulence_target.nc")
    assert (target.energy.dims, target.origin.values.tolist()) == (
        ("member", "time"),
        ["computed"] * 2,
    )
    assert f"= {float(target.reynolds.mean()):.0f} ($20^3$" in sweep.attrs["target"]
    assert (
        len(pd.read_csv(results / "own_data/rig/predictions/my_target.csv")["it's $(z)_low"]) == 901
    )


def test_no_figure_is_cut_off_at_its_edges(built):
    def reaches_an_edge(file):
        page = f'#set page(width: auto, height: auto, margin: 0pt)\n#image("{file.name}")'
        png = typst.compile(page.encode(), root=file.parent, format="png", ignore_system_fonts=True)
        ink = imread(io.BytesIO(png)).min(axis=-1) < 0.6
        return ink[[0, -1]].any() or ink[:, [0, -1]].any()

    figures = list((built / "results").glob("*/**/*.pdf"))
    assert {"turbulence_vorticity", "fit"} <= {file.stem for file in figures}
    assert [file.name for file in figures if reaches_an_edge(file)] == []


def test_every_netcdf_file_has_long_names_and_provenance(built):
    files = list((built / "results").rglob("*.nc"))
    assert len(files) > 50
    for dataset in map(netcdf.read, files):
        assert all("long_name" in variable.attrs for variable in dataset.variables.values())
        assert {"echoshift_version", "commit", "libraries"} <= set(dataset.attrs)


def test_a_second_call_does_nothing(built):
    assert "Nothing to be done" in snakemake(built, "--cores", "8", *TINY)


def test_another_grid_of_rates_reruns_no_simulation(built):
    rules = pending(built, "--config", "transfer={mu: {per_decade: 3}}")
    assert {"transfer_batch", "sweep", "figure"} <= rules
    assert not rules & (SIMULATIONS | {"train_source", "horizon_batch"})


def test_editing_the_readout_reruns_its_users_and_no_simulation(built):
    with appended(built / "workflow/echoshift/learning/readout.py", "EDITED = True\n"):
        rules = pending(built)
    assert {"train_source", "transfer_batch", "horizon_batch", "fit_own_data", "typeset"} <= rules
    assert not rules & SIMULATIONS


@pytest.mark.parametrize(
    ("key", "file"),
    [
        ("source", "nowhere.csv"),
        ("source", "results/series/lorenz82.nc"),
        ("predict", "results/my target.csv"),
    ],
)
def test_a_mistyped_file_does_not_pass_off_earlier_results(built, key, file):
    entry = f"own_data={{rig: {{{key}: {file}}}}}"
    said = snakemake(built, "--dry-run", *TINY, "--config", entry, succeeds=False)
    assert f"own_data.rig: there is no file {file}" in said


def test_own_data_can_be_a_series_that_is_yet_to_be_made(built):
    settings = "results=new", "own_data={rig: {source: new/series/lorenz28.nc}}"
    assert {"simulate", "fit_own_data"} <= pending(built, "--config", *settings)


def test_a_misspelt_key_stops_everything(built):
    said = snakemake(
        built, "--cores", "1", *TINY, "--config", "transfer={bach_size: 3}", succeeds=False
    )
    assert "transfer.bach_size: unknown key" in said
    assert "Job stats" not in said


def test_wrong_data_changes_a_verdict(built):
    flow = netcdf.read(built / "results/turbulence/turbulence_source/statistics.nc")
    flow.attrs |= {"grid": 32, "viscosity": 0.064}
    sweep = netcdf.read(built / "results/transfer/lorenz32/sweep.nc")

    def verdicts(reynolds, gain):
        flow["mean"].loc["reynolds"], sweep["best_mse"] = reynolds, sweep.scratch_mse / gain
        rows = json.loads(judge(flow_source=flow, sweep_lorenz32=sweep))
        return (
            rows[0]["verdict"],
            next(row["verdict"] for row in rows if "Rλ" in row["criterion"]),
            rows[-1]["verdict"],
        )

    assert verdicts(reynolds=35, gain=10) == ("reproduced", "reproduced", "not tested")
    assert verdicts(reynolds=29, gain=1.5) == ("not reproduced", "not reproduced", "not tested")


def test_as_a_module_with_other_batches_and_one_core_the_numbers_are_the_same(built, tmp_path):
    config = yaml.safe_load((built / "config/tiny.yaml").read_text())
    config["transfer"]["batch_size"] = config["forecast"]["batch_size"] = 1
    (tmp_path / "Snakefile").write_text(
        f"module paper:\n    snakefile: {str(built / 'Snakefile')!r}\n    config: {config!r}\n\n"
        "use rule * from paper as paper_*\n"
    )
    files = ["results/transfer/turbulence/sweep.nc", "results/forecast/cdv/horizons.nc"]
    snakemake(tmp_path, *files, "--cores", "1")
    for file in files:
        xr.testing.assert_equal(xr.load_dataset(tmp_path / file), xr.load_dataset(built / file))


def test_a_killed_run_finishes_on_the_next_call(built):
    flow = "system: navier_stokes, grid: 16, viscosity: 0.2, interval: 0.2, duration: 600"
    long = "series={long: {" + flow + "}}"
    arguments = ["results/members/long/0.nc", "--cores", "1", *TINY, "--config", long]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*SNAKEMAKE, *arguments], cwd=built, process_group=0, **quiet) as run:
        while run.poll() is None and not list(built.glob("results/checkpoints/long/0-*.npz")):
            time.sleep(0.01)
        os.killpg(run.pid, signal.SIGKILL)
    assert not (built / arguments[0]).exists()
    assert "resuming from" in snakemake(built, *arguments)
    assert xr.load_dataset(built / arguments[0]).sizes["time"] == 3001


def test_a_new_system_is_one_module_and_config_entries(built):
    (built / "workflow/echoshift/systems/logistic.py").write_text(LOGISTIC)
    series = {"system": "logistic", "interval": 1, "duration": 400}
    source = {"series": "calm", "input": "x", "output": "y", "washout": 20, "length": 300}
    experiment = {
        "source": "mine",
        "target": "rough",
        "window": 50,
        "samples": 2,
        "test_length": 100,
    }
    config = {
        "series": {"calm": series, "rough": series | {"rate": 3.99}},
        "transfer": {"sources": {"mine": source}, "experiments": {"mine": experiment}},
    }
    (built / "new.yaml").write_text(yaml.safe_dump(config))
    snakemake(built, "results/figures/transfer_mine.png", "--cores", "2", *TINY, "new.yaml")
    assert xr.load_dataset(built / "results/transfer/mine/sweep.nc").best_mse[0] < 0.1
