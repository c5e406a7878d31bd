"""Whether a model's file is that of a field. Quick to import, since every `predict` asks."""

from pathlib import Path

import netCDF4

FORECASTER, SENSOR = "field forecast", "field transfer"


def holds(path: Path, kind: str) -> bool:
    """Whether a file says that it is of this kind. Reading it will name any damage."""
    try:
        with netCDF4.Dataset(path) as file:
            return path.is_file() and getattr(file, "model", None) == kind
    except OSError, AttributeError, RuntimeError, UnicodeError:
        return False
