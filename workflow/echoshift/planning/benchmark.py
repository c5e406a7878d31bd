"""What the benchmark can run with the files and the packages at hand."""

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from echoshift.papers.benchmark import catalogue
from echoshift.planning.code import digest
from echoshift.planning.config import Config, unknown_key

SCORING = {part: f"papers.benchmark.{part}" for part in catalogue.PARTS} | {
    "chaos": "papers.chaos_benchmark.scores",
    "fields": "papers.fields.scores",
}
_IN_THE_ENVIRONMENT = ("dysts", "reservoirpy")  # These are what the benchmark's envs/ add.


class Plan(NamedTuple):
    """The sets of each part that has any, and the methods to run on the dysts systems.

    `trajectories` is the file that holds those systems, or None if dysts integrates them.
    """

    folder: Path
    sets: dict[str, list[str]]
    methods: list[str]
    trajectories: Path | None

    def jobs(self, part: str) -> list[str]:
        """Return NAME-BATCH for each job of a part."""
        sets = self.sets[part]
        return [f"{name}-{batch}" for name in sets for batch in range(catalogue.SETS[name].batches)]


def scoring_digests() -> dict[str, str]:
    """Return the digest of the code on which each part's scores depend."""
    return {part: digest(module) for part, module in SCORING.items()}


def plan_benchmark(settings: Config, in_conda: bool) -> Plan:
    """Leave out each set that lacks a file, and each rival that lacks its package."""

    def installed(package: str) -> bool:
        return package in _IN_THE_ENVIRONMENT if in_conda else find_spec(package) is not None

    folder = Path(settings.get("data", "data"))
    if "data" in settings and not folder.is_dir():
        raise ValueError(f"benchmark.data: there is no folder {folder}")
    for name in settings["sets"]:
        if name not in catalogue.SETS:
            raise ValueError(unknown_key(["benchmark", "sets"], name, catalogue.SETS))
    sets = {
        part: [
            name
            for name in catalogue.available(part, folder, settings["pairs"])
            if name in (settings["sets"] or catalogue.SETS)
        ]
        for part in settings["parts"]
        if part in catalogue.PARTS
    }
    methods = [
        name
        for name in settings["methods"]
        if "chaos" in settings["parts"]
        and (name not in ("reservoirpy", "chronos") or installed(name))
    ]
    trajectories = Path(settings["trajectories"]) if "trajectories" in settings else None
    if not trajectories and not installed("dysts"):
        trajectories = folder / catalogue.CHAOS_FILE
        methods = methods if trajectories.is_file() else []
    return Plan(
        folder, {part: names for part, names in sets.items() if names}, methods, trajectories
    )
