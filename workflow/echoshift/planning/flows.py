"""Which members of each DNS series are stored, and what the others cost."""

from dataclasses import dataclass, fields
from pathlib import Path

from echoshift.planning.config import Config, blame
from echoshift.systems.navier_stokes import library
from echoshift.systems.navier_stokes.parameters import Parameters
from echoshift.systems.sampling import count_intervals

_NOT_PARAMETERS = ("system", "duration", "members", "threads", "device", "allow_unresolved")
KEYS = [*_NOT_PARAMETERS, *(field.name for field in fields(Parameters) if field.name != "member")]
VALIDATION_RUNS = {
    "validation_single": {"scheme": "fast", "precision": "single"},
    "validation_double": {"scheme": "fast", "precision": "double"},
    "validation_paper": {"scheme": "paper", "precision": "double"},
}


def _readable(core_seconds: float) -> str:
    if core_seconds < 5400:
        return f"{max(core_seconds / 60, 0.1):.1f} core-minutes"
    return f"{core_seconds / 3600:.1f} core-hours"


@dataclass(frozen=True)
class Flow:
    members: list[Parameters]
    stored: list[Path | None]
    duration: float
    threads: int
    device: str

    @classmethod
    def from_config(cls, entry: Config, folder: Path | None) -> "Flow":
        """`folder` is the library of stored members."""
        flow = {key: value for key, value in entry.items() if key not in _NOT_PARAMETERS}
        members = [Parameters(**flow, member=index) for index in range(entry.get("members", 1))]
        count_intervals(duration := entry["duration"], members[0].interval)
        if not entry.get("allow_unresolved"):
            members[0].require_resolved()
        wanted = [library.identity(member, duration) for member in members]
        stored = library.find(folder, wanted) if folder else [None for _ in members]
        return cls(
            members, [*stored], duration, entry.get("threads", 1), entry.get("device", "cpu")
        )

    @property
    def member_seconds(self) -> float:
        return self.members[0].expected_core_seconds(self.duration)

    def cost(self) -> str:
        missing, each = self.stored.count(None), self.member_seconds
        return (
            f"members not stored: {missing} of {len(self.members)}; each takes about "
            f"{_readable(each)}, {_readable(missing * each)} in all"
        )

    def origin(self) -> str:
        computed = self.stored.count(None)
        return f"{len(self.members) - computed} STORED members and {computed} computed here"


def plan_flows(config: Config, folder: Path) -> dict[str, Flow]:
    """The config's flows, and the variants of the source flow that test the solver."""
    flows = {}
    for name, entry in config["series"].items():
        if entry["system"] == "navier_stokes":
            with blame(f"series.{name}"):
                flows[name] = Flow.from_config(entry, None if config["recompute"] else folder)
    if source := flows.get("turbulence_source"):
        common = {"duration": config["validation"]["duration"], "spin_up": 0, "coarse_spin_up": 0}
        variants = {name: settings | common for name, settings in VALIDATION_RUNS.items()}
        if any(source.stored):
            duration, seed = config["turbulence"]["live_check"], source.members[0].seed + 1
            variants["live_check"] = {"duration": duration, "seed": seed}
        entry = config["series"]["turbulence_source"] | {"members": 1}
        with blame("validation.duration or turbulence.live_check"):
            flows |= {name: Flow.from_config(entry | variants[name], None) for name in variants}
    return flows
