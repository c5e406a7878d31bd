"""The file of a model whose inputs or outputs are fields."""

from pathlib import Path
from typing import Any

import xarray as xr

from echoshift.fields.basis import Basis
from echoshift.fields.forecasting import FieldForecaster
from echoshift.fields.grid import Grid, Variable
from echoshift.fields.local import Local
from echoshift.fields.local_forecaster import LocalForecaster
from echoshift.fields.reduced import Fading, Reduced
from echoshift.fields.sensing import Columns, FieldSensor, Form
from echoshift.files import models
from echoshift.forecast import model_file as of_forecaster
from echoshift.sensor import model_file as of_sensor

FORECASTER, SENSOR = "field forecast", "field transfer"
_SHARED = Grid, Variable, Basis
_STORED: dict[str, list[type]] = {
    FORECASTER: [*of_forecaster.STORED, FieldForecaster, Reduced, Fading, LocalForecaster, Local],
    SENSOR: [*of_sensor.STORED, FieldSensor, Columns, Form],
}
write = models.write


def holds(path: Path, kind: str) -> bool:
    """Whether a file says that it is of this kind. Reading it will name any damage."""
    try:
        with xr.open_dataset(path, engine="netcdf4", decode_cf=False) as file:
            return bool(file.attrs.get("model") == kind)
    except OSError, AttributeError, RuntimeError, UnicodeError:
        return False


def read(path: Path, kind: str) -> Any:
    return models.restored(models.opened(path, kind), [*_STORED[kind], *_SHARED])
