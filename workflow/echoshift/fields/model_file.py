"""The file of a model whose inputs or outputs are fields."""

from pathlib import Path
from typing import Any

from echoshift.fields.basis import Basis
from echoshift.fields.forecasting import FieldForecaster
from echoshift.fields.grid import Grid, Variable
from echoshift.fields.kinds import FORECASTER, SENSOR
from echoshift.fields.local import Local
from echoshift.fields.local_forecaster import LocalForecaster
from echoshift.fields.reduced import Fading, Reduced
from echoshift.fields.sensing import Columns, FieldSensor, Form
from echoshift.files import models
from echoshift.forecast import model_file as of_forecaster
from echoshift.sensor import model_file as of_sensor

_SHARED = Grid, Variable, Basis
_STORED: dict[str, list[type]] = {
    FORECASTER: [*of_forecaster.STORED, FieldForecaster, Reduced, Fading, LocalForecaster, Local],
    SENSOR: [*of_sensor.STORED, FieldSensor, Columns, Form],
}
write = models.write


def read(path: Path, kind: str) -> Any:
    return models.restored(models.opened(path, kind), [*_STORED[kind], *_SHARED])
