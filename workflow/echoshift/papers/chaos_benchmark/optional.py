"""The packages that only the benchmark needs."""

from importlib import import_module
from typing import Any


def required(module: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ValueError(
            f"the benchmark needs the package {error.name}: see docs/benchmark.md"
        ) from None
