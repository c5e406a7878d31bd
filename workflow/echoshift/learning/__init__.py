"""Search, adaptation, combination and calibration, for any family and either task."""
