"""A soft sensor's file."""

from pathlib import Path

from echoshift.files import models
from echoshift.filtering.residuals import Gains
from echoshift.learning.stored import TYPES
from echoshift.models.network import Entries, Network, View
from echoshift.recordings.calendars import Calendar
from echoshift.recordings.columns import Column
from echoshift.recordings.forms import Layout
from echoshift.recordings.sampling import Sampling
from echoshift.sensor.band import Band
from echoshift.sensor.earlier_formats import migrated
from echoshift.sensor.ensemble import Blend, Ensemble, Fallback
from echoshift.sensor.model import Sensor, Settings
from echoshift.sensor.novelty import Envelope
from echoshift.sensor.source import SourceModel
from echoshift.sensor.validation import Sweep, Validation
from echoshift.tasks.free_runs import FreeRuns

STORED: list[type] = [*TYPES, Sensor, Settings, Column, Layout, Sampling, Calendar, Envelope]
STORED += [Ensemble, Blend, Fallback, Band, Gains, Network, Entries, View]
STORED += [SourceModel, FreeRuns, Validation, Sweep]


def write(path: Path, sensor: Sensor) -> None:
    models.write(path, "transfer", sensor)


def read(path: Path) -> Sensor:
    file = models.opened(path, "transfer")
    return migrated(file) if file.attrs["format_version"] < 3 else models.restored(file, STORED)
