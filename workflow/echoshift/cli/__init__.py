"""Thin commands, which the workflow's rules call too."""
