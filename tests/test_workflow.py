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

from echoshift.files import models, netcdf

ROOT = Path(__file__).parents[1]
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
TINY = ["--configfile", "config/tiny.yaml", "mine.yaml"]
SIMULATIONS = {"simulate", "dns_member", "dns_series"}
LOGISTIC = """
from echoshift.files.labelled import labelled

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
    for part in ("config", "envs", "paper", "profiles", "resources/benchmarks", "workflow"):
        shutil.copytree(ROOT / part, folder / part)
    shutil.copy(ROOT / "Snakefile", folder)
    for name, frame in zip(("my source", "my target"), lorenz_frames, strict=False):
        frame.rename(columns={"z": "it's $(z)"}).to_csv(folder / f"{name}.csv")
    files = {"source": "my source.csv", "target": "my target.csv"}
    entry = files | {"input": "x", "output": "it's $(z)", "members": 2, "size": 20}
    ahead = {"forecast": "my target.csv", "output": "it's $(z)", "steps": 7, "samples": 2}
    ahead["test"] = "my source.csv"
    (folder / "mine.yaml").write_text(yaml.safe_dump({"own_data": {"rig": entry, "ahead": ahead}}))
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
    assert pd.read_csv(results / "own_data/ahead/forecast.csv").time.tolist()[::6] == [9.01, 9.07]
    assert "RMSE on the test" in (results / "own_data/ahead/forecast.txt").read_text()


def test_every_figure_has_its_data_with_every_series_named(built):
    for figure in (built / "results/figures").glob("*.pdf"):
        table = pd.read_csv(figure.with_suffix(".csv"))
        assert len(table) and not table.series.str.startswith("child").any(), figure.name
    table = pd.read_csv(built / "results/figures/transfer_fig6.csv")
    sweep = xr.load_dataset(built / "results/transfer/lorenz40/sweep.nc")
    assert table.y[table.series == "median"].values == pytest.approx(sweep["median"][1:-1].values)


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
    for dataset in (netcdf.read(file, models.FORMAT_VERSION) for file in files):
        assert all("long_name" in variable.attrs for variable in dataset.variables.values())
        assert {"echoshift_version", "commit", "libraries"} <= set(dataset.attrs)


def test_a_second_call_does_nothing(built):
    assert "Nothing to be done" in snakemake(built, "--cores", "8", *TINY)


def test_another_grid_of_rates_reruns_no_simulation(built):
    rules = pending(built, "--config", "transfer={mu: {per_decade: 3}}")
    assert {"transfer_batch", "sweep", "transfer_fig5"} <= rules
    assert not rules & (SIMULATIONS | {"train_source", "horizon_batch"})


def test_editing_the_readout_reruns_its_users_and_no_simulation(built):
    with appended(built / "workflow/echoshift/esn/readout.py", "EDITED = True\n"):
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
    assert re.search(f"Missing input files.*{file}", said, re.DOTALL)
    assert "Traceback" not in said


def test_a_data_file_that_is_replaced_by_an_older_one_reruns_the_fit(built):
    file = built / "my target.csv"
    before, stamp = file.read_text(), file.stat().st_mtime_ns
    for text, expected in ((before[: before.rindex("\n", 0, -1)], True), (before, False)):
        file.write_text(text)
        os.utime(file, ns=(stamp - 10**12,) * 2)
        assert ({"fit_own_data", "predict_own_data"} <= pending(built)) == expected


def test_rewording_a_message_or_a_help_text_reruns_nothing(built):
    library = built / "workflow/echoshift"
    edits = {"systems/navier_stokes/gpu.py": "needs CuPy", "cli/fit.py": "A measured column"}
    edits["esn/readout.py"] = "no samples to fit"
    for file, words in edits.items():
        text = (library / file).read_text()
        assert words in text
        (library / file).write_text(text.replace(words, words.upper()))
    assert not pending(built)


def test_a_flow_restarts_from_a_snapshot_and_its_probes_are_inputs(built):
    flow = {"system": "navier_stokes", "viscosity": 0.16, "interval": 0.2, "probes": [[1, 2, 3]]}
    first = flow | {"grid": 16, "duration": 40, "snapshot_every": 20}
    second = flow | {"grid": 20, "duration": 2, "initial": {"series": "first", "time": 20}}
    source = {
        "series": "first",
        "input": ["u0", "w0"],
        "output": "energy",
        "washout": 5,
        "length": 30,
    }
    config = {
        "series": {"first": first, "second": second},
        "transfer": {"sources": {"two": source}},
    }
    (built / "probes.yaml").write_text(yaml.safe_dump(config | {"results": "probed"}))
    files = (
        "probed/series/first.nc",
        "probed/series/second.nc",
        "probed/transfer/sources/two/readout.nc",
    )
    snakemake(built, *files, "--cores", "8", *TINY, "probes.yaml")
    before, after, readout = (xr.load_dataset(built / file) for file in files)
    for name in ("energy", "dissipation", "u0"):
        assert after[name][0, 0].item() == pytest.approx(before[name][0, 100].item(), rel=1e-5)
    assert len(list((built / before.snapshots.item()).iterdir())) == 3
    assert readout.attrs["input"] == ["u0", "w0"] and (readout.training_mse < 1).all()
    second["initial"]["time"] = 30
    (built / "probes.yaml").write_text(yaml.safe_dump(config))
    said = snakemake(built, "--dry-run", *TINY, "probes.yaml", succeeds=False)
    assert "series.second.initial: first takes no snapshot at t = 30" in said


def test_a_users_file_serves_as_a_series_and_as_a_field(built):
    """Its sweep and its plain network are those of the simulated series that it was saved from."""
    tiny = yaml.safe_load((built / "config/tiny.yaml").read_text())
    lorenz, cdv = (xr.load_dataset(built / f"results/series/{n}.nc") for n in ("lorenz32", "cdv"))
    lorenz.isel(member=0, drop=True).to_dataframe().to_csv(built / "mine.csv")
    cdv.state.to_netcdf(built / "mine.nc")
    wave = np.sin(np.arange(150)[:, None] / 5 - np.arange(12))
    xr.DataArray(wave, dims=("time", "x"), name="u").to_netcdf(built / "wave.nc")
    state = {"file": "mine.nc", "state": "state", "lyapunov_exponent": float(cdv.lyapunov_exponent)}
    experiment = {"source": "lorenz", "target": "table", "window": 5}
    config = {
        "series": {"table": {"file": "mine.csv"}, "field": state},
        "transfer": {
            "experiments": {"own": experiment | tiny["transfer"]["experiments"]["lorenz32"]}
        },
        "forecast": {
            "experiments": {"cdv": {"series": "field"}},
            "adaptation": {"targets": {"cdv": None}},
        },
        "own_data": {"wave": {"forecast": "wave.nc", "output": "u", "steps": 3}},
    }
    (built / "files.yaml").write_text(yaml.safe_dump(config | {"results": "filed"}))
    files = "transfer/own/sweep.nc", "forecast/cdv/horizons.nc", "own_data/wave/forecast.nc"
    wanted = [f"filed/{file}" for file in (*files, "figures/transfer_own.png")]
    snakemake(built, *wanted, "--cores", "8", *TINY, "files.yaml")
    sweep, horizons, ahead = (xr.load_dataset(built / "filed" / file) for file in files)
    simulated = xr.load_dataset(built / "results/transfer/lorenz32/sweep.nc")
    assert sweep.best_mse.values == pytest.approx(simulated.best_mse.values, rel=1e-3)
    projected = xr.load_dataset(built / "results/forecast/cdv/horizons.nc").horizon
    xr.testing.assert_allclose(horizons.horizon.sel(model="esn"), projected.sel(model="esn"))
    assert horizons.horizon.sel(model="rom").mean() > 0
    assert ahead.u[0].values == pytest.approx(np.sin(30 - np.arange(12)), abs=1e-6)

    snakemake(built, "--report", "part.html", *TINY, "files.yaml")
    assert "transfer_own.png" in (built / "part.html").read_text()
    stamp = (built / "mine.csv").stat().st_mtime_ns
    with (built / "mine.csv").open("a") as file:
        file.write("\n")
    os.utime(built / "mine.csv", ns=(stamp, stamp))
    said = snakemake(built, wanted[0], "--dry-run", *TINY, "files.yaml")
    assert re.search(r"^read_series +1$", said, re.MULTILINE)


def test_own_data_can_be_a_series_that_is_yet_to_be_made(built):
    settings = "results=new", "own_data={rig: {source: new/series/lorenz28.nc}}"
    assert {"simulate", "fit_own_data"} <= pending(built, "--config", *settings)


def test_a_misspelt_key_stops_everything(built):
    said = snakemake(
        built, "--cores", "1", *TINY, "--config", "transfer={bach_size: 3}", succeeds=False
    )
    assert "transfer.bach_size: unknown key" in said
    assert "Job stats" not in said


def test_off_the_papers_settings_nothing_is_judged_and_the_text_says_what_was_run(built):
    files = ["results/claims.json", "results/numbers.json"]
    snakemake(built, *files, "--cores", "2", *TINY, "--config", "series={lorenz32: {rho: 60}}")
    claims, numbers = (json.loads((built / file).read_text()) for file in files)
    assert {claim["verdict"] for claim in claims} == {"not tested"}
    assert "target rho 60, not 32" in claims[0]["note"]
    assert numbers["sweep_lorenz32.target"] == "ρ = 60"
    assert not re.search(r"rho = \d", (built / "paper/paper.typ").read_text())


def test_as_a_module_with_other_batches_and_one_core_the_numbers_are_the_same(built, tmp_path):
    config = yaml.safe_load((built / "config/tiny.yaml").read_text())
    config["transfer"]["batch_size"] = config["forecast"]["batch_size"] = 1
    (tmp_path / "Snakefile").write_text(
        'rule mine:\n    output: touch("mine.txt")\n\n'
        f"module paper:\n    snakefile: {str(built / 'Snakefile')!r}\n    config: {config!r}\n\n"
        "use rule * from paper as paper_*\n"
    )
    snakemake(tmp_path, "--cores", "1")
    assert (tmp_path / "mine.txt").exists()
    assert not (tmp_path / "results").exists()  # The user's first rule stays the default.
    files = ["results/transfer/turbulence/sweep.nc", "results/forecast/cdv/horizons.nc"]
    snakemake(tmp_path, *files, "--cores", "1")
    for file in files:
        xr.testing.assert_equal(xr.load_dataset(tmp_path / file), xr.load_dataset(built / file))


@pytest.mark.parametrize(("name", "kill"), [("with_its_jobs", os.killpg), ("alone", os.kill)])
def test_a_killed_run_finishes_on_the_next_call(built, name, kill):
    flow = "system: navier_stokes, grid: 16, viscosity: 0.2, interval: 0.2, duration: 600"
    long = f"series={{{name}: {{{flow}}}}}"
    arguments = [f"results/members/{name}/0.nc", "--cores", "1", *TINY, "--config", long]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*SNAKEMAKE, *arguments], cwd=built, process_group=0, **quiet) as run:
        while run.poll() is None and not list(built.glob(f"results/checkpoints/{name}/0-*.npz")):
            time.sleep(0.01)
        kill(run.pid, signal.SIGKILL)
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
