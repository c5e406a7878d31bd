"""Reservoir computing on chaotic systems, from the equations up."""

__version__ = "0.1.0"
