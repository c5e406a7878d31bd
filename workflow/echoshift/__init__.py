"""Reservoir computing on chaotic systems, from the equations up."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from echoshift.esn.readout import Regression, fit_ridge
    from echoshift.esn.reservoir import Reservoir
    from echoshift.estimators.forecaster import Forecaster
    from echoshift.estimators.transfer_esn import TransferESN
    from echoshift.fields.placement import place_sensors
    from echoshift.forecast.network import ForecastSettings

__version__ = "0.2.0"
__all__ = [
    "ForecastSettings",
    "Forecaster",
    "Regression",
    "Reservoir",
    "TransferESN",
    "fit_ridge",
    "place_sensors",
]

# Imported on first use, so that the command and the Snakefile start quickly.
_HOMES = {
    "Forecaster": "estimators.forecaster",
    "ForecastSettings": "forecast.network",
    "Regression": "esn.readout",
    "Reservoir": "esn.reservoir",
    "TransferESN": "estimators.transfer_esn",
    "fit_ridge": "esn.readout",
    "place_sensors": "fields.placement",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'echoshift' has no attribute {name!r}")
    return getattr(import_module(f"echoshift.{_HOMES[name]}"), name)
