"""The hourly weather at New York's airports, which both estimators are scored on."""

from pathlib import Path

import pandas as pd


def hourly(folder: Path, airport: str) -> pd.DataFrame:
    """Return the airport's year with a row for every hour, and NaN where none was reported."""
    table = pd.read_csv(folder / "nyc-weather.csv", index_col="time_hour", parse_dates=True)
    return table[table.origin == airport].asfreq("h")
