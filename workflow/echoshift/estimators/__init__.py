"""The two public estimators. Each hands series to its own package, and fields to `fields`."""
