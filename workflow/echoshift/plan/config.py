"""From the config that a user gives to a checked plan, before any job starts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from echoshift.plan.checks import Config, blame, check_experiments, check_series
from echoshift.plan.dns import DnsPlan
from echoshift.plan.own_data import OwnData
from echoshift.plan.schema import conform

CHECKED_SERIES, LIVE_CHECK = "turbulence_source", "live_check"
VALIDATION_RUNS = {
    "validation_single": {"scheme": "fast", "precision": "single"},
    "validation_double": {"scheme": "fast", "precision": "double"},
    "validation_paper": {"scheme": "paper", "precision": "double"},
}


@dataclass(frozen=True)
class Plan:
    config: Config
    dns: dict[str, DnsPlan]
    own_data: dict[str, OwnData]


def _checking_runs(config: Config, source: DnsPlan) -> dict[str, DnsPlan]:
    """Variants of the source flow that test the solver, and are never taken from the library."""
    variants = {
        name: settings
        | {"duration": config["validation"]["duration"], "spin_up": 0, "coarse_spin_up": 0}
        for name, settings in VALIDATION_RUNS.items()
    }
    if any(source.stored):
        other_seed = source.members[0].seed + 1
        variants[LIVE_CHECK] = {"duration": config["turbulence"]["live_check"], "seed": other_seed}
    entry = config["series"][CHECKED_SERIES] | {"members": 1}
    with blame("validation.duration or turbulence.live_check"):
        return {
            name: DnsPlan.from_config(entry | changes, None) for name, changes in variants.items()
        }


def _merged(defaults: Any, given: Any) -> Any:
    if not (isinstance(defaults, dict) and isinstance(given, dict)):
        return given
    return defaults | {key: _merged(defaults.get(key), value) for key, value in given.items()}


def make_plan(given: Config, root: Path) -> Plan:
    """`given` overrides the defaults beside the Snakefile in `root`. A ValueError names the key."""
    defaults = yaml.safe_load((root / "config/config.yaml").read_bytes())
    config = conform(_merged(defaults, given), root / "workflow/schemas/config.schema.yaml")
    library = None if config["recompute"] else root / "resources/series"
    dns = {}
    for name, entry in config["series"].items():
        check_series(name, entry)
        if entry["system"] == "navier_stokes":
            with blame(f"series.{name}"):
                dns[name] = DnsPlan.from_config(entry, library)
    check_experiments(config)
    if CHECKED_SERIES in dns:
        dns |= _checking_runs(config, dns[CHECKED_SERIES])
    own_data = {}
    for name, entry in config.get("own_data", {}).items():
        with blame(f"own_data.{name}"):
            own_data[name] = OwnData(entry)
    return Plan(config, dns, own_data)
