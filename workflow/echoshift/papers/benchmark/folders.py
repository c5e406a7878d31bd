"""Where the benchmark finds the data that comes with the project."""

from pathlib import Path

STORED_SERIES = Path(__file__).parents[4] / "resources/series"
