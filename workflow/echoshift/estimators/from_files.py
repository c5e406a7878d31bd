"""The commands' work on files. Each function finds out whether it has series or a field.

The imports wait until then, since a series needs none of those for fields.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from echoshift.fields.kinds import FORECASTER, SENSOR, holds
from echoshift.fields.names import expanded, has_field
from echoshift.files.models import is_model
from echoshift.recordings.options import split_options


def fit_files(
    source: Sequence[Path], input: Sequence[str], output: Sequence[str], **options: Any
) -> str:
    """`echoshift fit`. Return the report."""
    how, stored = split_options(options, options.get("missing"))[0], is_model(source[0])
    data = next(iter(options.get("target") or ()), source[0]) if stored else source[0]
    input, output = expanded(data, how, input, output)
    if holds(source[0], SENSOR) if stored else has_field(data, [*input, *output], how):
        from echoshift.fields.sensor_files import fit_field

        return fit_field(source, input, output, **options)
    from echoshift.sensor.from_files import fit_series

    return fit_series(source, input, output, **options)


def predict_file(model: Path, file: Path, out: Path, **options: Any) -> None:
    """`echoshift predict`."""
    if holds(model, SENSOR):
        from echoshift.fields.sensor_files import predict_field

        return predict_field(model, file, out, **options)
    from echoshift.sensor.from_files import predict_series

    return predict_series(model, file, out, **options)


def forecast_file(
    file: Path, output: Sequence[str] = (), input: Sequence[str] = (), **options: Any
) -> str:
    """`echoshift forecast`. Return the report."""
    how, model = split_options(options, options.get("missing"))[0], options.get("model")
    input, output = expanded(file, how, input, output)
    if holds(model, FORECASTER) if model else has_field(file, output, how):
        from echoshift.fields.forecast_files import forecast_field

        return forecast_field(file, output=output, input=input, **options)
    from echoshift.forecast.from_files import forecast_series

    return forecast_series(file, output=output, input=input, **options)
