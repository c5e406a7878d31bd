"""Checks that a config makes sense as a whole, before any job starts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from echoshift.plan import code
from echoshift.plan.dns import DnsPlan
from echoshift.plan.schema import conform, unknown_key
from echoshift.systems.sampling import count_intervals

Config = dict[str, Any]


@dataclass(frozen=True)
class Plan:
    config: Config
    dns: dict[str, DnsPlan]


@contextmanager
def _blame(key: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from None


def _check_series(name: str, entry: Config) -> None:
    """A system's keys are the arguments of its `simulate`, so a new system needs no schema."""
    system = entry["system"]
    if system == "navier_stokes":
        known = DnsPlan.keys()
    else:
        with _blame(f"series.{name}.system"):
            known = ["system", *code.arguments(f"systems.{system}", "simulate")]
    if unknown := sorted(set(entry) - set(known)):
        raise ValueError("\n".join(unknown_key(["series", name], key, known) for key in unknown))
    with _blame(f"series.{name}"):
        count_intervals(entry["duration"], entry["interval"])


def make_plan(given: Config, root: Path) -> Plan:
    """`root` holds the Snakefile. A ValueError names the key at fault."""
    config = conform(given, root / "workflow/schemas/config.schema.yaml")
    library = None if config["recompute"] else root / "resources/series"
    dns = {}
    for name, entry in config["series"].items():
        _check_series(name, entry)
        if entry["system"] == "navier_stokes":
            with _blame(f"series.{name}"):
                dns[name] = DnsPlan.from_config(entry, library)
    return Plan(config, dns)
