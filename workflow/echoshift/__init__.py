"""Reservoir computing on chaotic systems, from the equations up."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from echoshift.estimators.forecaster import Forecaster
    from echoshift.estimators.transfer import TransferESN
    from echoshift.learning.forecasting import ForecastSettings
    from echoshift.learning.readout import Regression, fit_ridge
    from echoshift.learning.reservoir import Reservoir

__version__ = "0.1.0"
__all__ = ["ForecastSettings", "Forecaster", "Regression", "Reservoir", "TransferESN", "fit_ridge"]

# Imported on first use, so that the command and the Snakefile start quickly.
_HOMES = {
    "Forecaster": "estimators.forecaster",
    "ForecastSettings": "learning.forecasting",
    "Regression": "learning.readout",
    "Reservoir": "learning.reservoir",
    "TransferESN": "estimators.transfer",
    "fit_ridge": "learning.readout",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'echoshift' has no attribute {name!r}")
    return getattr(import_module(f"echoshift.{_HOMES[name]}"), name)
