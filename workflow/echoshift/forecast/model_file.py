"""A forecaster's file: the paper's fixed network, or a tuned model."""

from pathlib import Path
from typing import Any

import numpy as np

from echoshift.esn.readout import Array
from echoshift.esn.scaling import Scaling
from echoshift.files import models
from echoshift.forecast.earlier_formats import migrated
from echoshift.forecast.ensemble import Shocks
from echoshift.forecast.fixed import Fixed
from echoshift.forecast.guard import Guard
from echoshift.forecast.histories import Reader
from echoshift.forecast.levels import Shifts
from echoshift.forecast.network import ForecastSettings, Network
from echoshift.forecast.skill import Skill
from echoshift.forecast.tuned import Tuned
from echoshift.forecast.warp import Warp
from echoshift.learning.stored import TYPES
from echoshift.models.coordinates import Coordinates, Series
from echoshift.models.pod import OneStepModel
from echoshift.recordings.calendars import Calendar
from echoshift.recordings.columns import Column
from echoshift.recordings.forms import Layout
from echoshift.recordings.sampling import Sampling
from echoshift.tasks.forecasts import Forecasts

STORED: list[type] = [*TYPES, Column, Layout, Sampling, Calendar, Fixed, ForecastSettings, Network]
STORED += [Tuned, Coordinates, Forecasts, Guard, Reader, Series, Shocks, Skill, Warp]
STORED += [Shifts]


def _probe(step: OneStepModel, scaling: Scaling) -> Array:
    """Return what a model makes of one fixed state, by which it is recognised later."""
    offset = 0.1 * np.cos(np.arange(len(scaling.mean)))
    return np.asarray(step(scaling.undo(offset)[None]), np.float64)[0]


def write(path: Path, contents: dict[str, Any], step: OneStepModel | None) -> None:
    probe = None if step is None else _probe(step, contents["fitted"].scaling)
    models.write(path, "forecast", contents | {"probe": probe})


def read(path: Path, step: OneStepModel | None) -> dict[str, Any]:
    file = models.opened(path, "forecast")
    earlier = file.attrs["format_version"] < 3
    contents = migrated(file, step) if earlier else models.restored(file, STORED, step)
    probe, scaling = contents.pop("probe"), contents["fitted"].scaling
    if probe is not None and step is None:
        raise ValueError(f"{path} is a hybrid: pass the same one-step model")
    if probe is None and step is not None:
        raise ValueError(f"{path} is no hybrid: pass no model")
    if step and not abs((_probe(step, scaling) - probe) / scaling.scale).max() < 1e-8:
        raise ValueError(f"this one-step model is not the one that {path} was trained with")
    return contents
