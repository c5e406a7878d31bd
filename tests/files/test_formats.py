"""Files that were stored in each format version still open, whole."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.signal import lfilter

from echoshift import Forecaster, TransferESN
from echoshift.files import journal, netcdf
from echoshift.systems.navier_stokes import checkpoint, library

STORED = Path(__file__).parents[1] / "formats/1"
SECOND = STORED.with_name("2")
ANSWERS = json.loads((SECOND / "answers.json").read_text())  # What their own release predicted.
SIGNAL = np.sin(np.arange(600) / 5) + np.sin(np.arange(600) / 13)
DRIVE = np.sin(np.arange(403) ** 2 / 50)


def test_a_transfer_model_predicts_as_it_did_and_adapts_again():
    model = TransferESN.load(STORED / "transfer.nc")
    assert model.predict(SIGNAL)[-1] == pytest.approx(2.621556404833118, abs=1e-7)
    assert model.predict_band(SIGNAL)[1][-1] == pytest.approx(2.622849897425194, abs=1e-7)
    assert model.adapt(SIGNAL, 3 * SIGNAL**2).score(SIGNAL, 3 * SIGNAL**2) > 0.99


def test_a_migrated_model_is_whole_and_saves_in_the_new_format(tmp_path):
    model, stored = TransferESN.load(STORED / "transfer.nc"), netcdf.read(STORED / "transfer.nc")
    (errors,) = (each["errors"] for each in json.loads(stored.attrs["facts"])["validation"])
    model.save(tmp_path / "new.nc")
    again = TransferESN.load(tmp_path / "new.nc")
    np.testing.assert_array_equal(again.predict_band(SIGNAL), model.predict_band(SIGNAL))
    assert [each.errors for each in again.validation_.values()] == [errors]
    assert "transfer" in again.report()
    with pytest.raises(ValueError, match="has not kept its labels"):
        again.update(SIGNAL, SIGNAL**2)


def test_a_forecaster_predicts_as_it_did():
    forecast = Forecaster.load(STORED / "forecaster.nc").predict(SIGNAL, 3)
    assert forecast[-1, 0] == pytest.approx(1.5124830224656594, abs=1e-9)


@pytest.mark.parametrize("name", ["source", "transfer"])
def test_a_sensor_of_format_two_predicts_as_it_did_also_after_saving(name, tmp_path):
    stored, X = TransferESN.load(SECOND / f"{name}.nc"), pd.DataFrame({"u": 3 * SIGNAL})
    stored.save(tmp_path / "new.nc")
    for model in (stored, TransferESN.load(tmp_path / "new.nc")):
        found = np.array([model.predict(X), *model.predict_band(X)])
        np.testing.assert_allclose(found[:, [model.washout_, 300, -1]], ANSWERS[name], atol=1e-7)
        assert np.isnan(found[:, : model.washout_]).all()
        assert "ringing: cross-validated" in model.report()


def test_a_sensor_of_format_two_keeps_its_source_and_its_labels():
    model, X = TransferESN.load(SECOND / "transfer.nc"), pd.DataFrame({"u": DRIVE})
    y = model.predict(X)
    rows = model.validation_["bent"].rows
    assert model.update(X, y).validation_["bent"].rows > rows + 300
    assert model.adapt(X, 2 * y).score(X, 2 * y) > 0.95


@pytest.mark.parametrize(
    "name", ["fixed", "hybrid", "linear", "kernel", "adapted", "reservoir", "analogues"]
)
def test_a_forecaster_of_format_two_predicts_as_it_did_also_after_saving(name, tmp_path):
    step = (lambda states: 0.9 * states) if name == "hybrid" else None
    history, inputs = np.array([0.2, 0.6, 0.9, 0.35, 0.88, 0.41, 0.94, 0.21] * 8), None
    if name == "linear":
        history, inputs = lfilter([1], [1, -0.8], DRIVE[:400]) + np.arange(400) / 50, DRIVE
    elif name in ("fixed", "hybrid"):
        history = SIGNAL
    stored = Forecaster.load(SECOND / f"{name}.nc", step)
    stored.save(tmp_path / "new.nc")
    for model in (stored, Forecaster.load(tmp_path / "new.nc", step)):
        found = [model.predict(history, 3, inputs)]
        found += [] if model.settings else model.predict_band(history, 3, inputs)
        np.testing.assert_allclose(np.array(found)[:, -1], ANSWERS[name], atol=1e-6)


@pytest.mark.parametrize(("folder", "probes"), [(STORED, ""), (SECOND, "--probe 1,2,3")])
def test_a_checkpoint_extends_its_series(command, folder, probes):
    shutil.copy(folder / "checkpoint.npz", "old.npz")
    line = f"dns --grid 8 --viscosity 0.5 --duration 2 --spin-up 0 --precision double {probes}"
    for name in ("old", "new"):
        assert command(f"{line} --checkpoint {name}.npz --out {name}.nc").exit_code == 0
    old, new = (xr.load_dataset(f"{name}.nc") for name in ("old", "new"))
    assert old.energy[:6].equals(netcdf.read(folder / "series.nc").energy)
    xr.testing.assert_allclose(old, new, rtol=1e-6)


def test_a_newer_model_is_refused(tmp_path):
    newer = xr.load_dataset(STORED / "transfer.nc").assign_attrs(format_version=99)
    newer.to_netcdf(tmp_path / "model.nc")
    with pytest.raises(ValueError, match="from a newer echoshift"):
        TransferESN.load(tmp_path / "model.nc")


def test_a_newer_checkpoint_journal_or_record_is_refused_and_not_called_damaged(tmp_path):
    newer, folder = json.dumps({"format_version": 99}), tmp_path / "flow"
    folder.mkdir()
    np.savez(folder / "0.npz", header=newer)
    (folder / "0.json").write_text(newer)
    for read in (
        lambda: checkpoint.load(folder / "0.npz", {}),
        lambda: journal.remembered(folder / "0.json", "purpose", float),
        lambda: library.find(tmp_path, []),
    ):
        with pytest.raises(ValueError, match=r"from a newer echoshift: upgrade to read it$"):
            read()
