"""Reservoir computing on chaotic systems, from the equations up."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from echoshift.estimators.forecaster import Forecaster
    from echoshift.estimators.transfer import TransferESN
    from echoshift.learning.forecasting import ForecastSettings

__version__ = "0.1.0"
__all__ = ["ForecastSettings", "Forecaster", "TransferESN"]

# Imported on first use, so that the command and the Snakefile start quickly.
_HOMES = {
    "Forecaster": "estimators.forecaster",
    "ForecastSettings": "learning.forecasting",
    "TransferESN": "estimators.transfer",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'echoshift' has no attribute {name!r}")
    return getattr(import_module(f"echoshift.{_HOMES[name]}"), name)
