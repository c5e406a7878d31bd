"""Reservoirs and readouts: arrays in, arrays out."""
