"""Files that were stored in each format version still open, whole."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

from echoshift import Forecaster, TransferESN
from echoshift.files import journal, netcdf
from echoshift.systems.navier_stokes import checkpoint, library

STORED = Path(__file__).parents[1] / "formats/1"
SIGNAL = np.sin(np.arange(600) / 5) + np.sin(np.arange(600) / 13)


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


def test_a_checkpoint_extends_its_series(command):
    shutil.copy(STORED / "checkpoint.npz", "old.npz")
    line = "dns --grid 8 --viscosity 0.5 --duration 2 --spin-up 0 --precision double"
    for name in ("old", "new"):
        assert command(f"{line} --checkpoint {name}.npz --out {name}.nc").exit_code == 0
    old, new = (xr.load_dataset(f"{name}.nc") for name in ("old", "new"))
    assert old.energy[:6].equals(netcdf.read(STORED / "series.nc").energy)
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
