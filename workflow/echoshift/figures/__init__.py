"""Datasets in, Figures out."""
