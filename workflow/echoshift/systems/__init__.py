"""Dynamical systems: parameters in, series out."""
