"""Files: series, checkpoints and their provenance."""
