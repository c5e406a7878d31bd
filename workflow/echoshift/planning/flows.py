"""Which members of each DNS series are stored, and what the others cost."""

from dataclasses import dataclass, fields
from pathlib import Path

from echoshift.planning.config import Config, blame
from echoshift.systems.navier_stokes import library
from echoshift.systems.navier_stokes.instruments import Instruments, Plane, snapshot_bytes
from echoshift.systems.navier_stokes.parameters import Parameters
from echoshift.systems.sampling import count_intervals

_LIVE = ("probes", "snapshot_every", "plane", "initial")  # No stored member has these.
_NOT_PARAMETERS = ("system", "duration", "members", "threads", "device", "allow_unresolved", *_LIVE)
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
    probes: list[list[float]]
    snapshot_every: float | None
    initial: str | Config | None  # A file, or a `series` and the `time` of one of its snapshots.
    plane: str | None = None

    @classmethod
    def from_config(cls, entry: Config, folder: Path | None) -> Flow:
        """`folder` is the library of stored members."""
        flow = {key: value for key, value in entry.items() if key not in _NOT_PARAMETERS}
        if "initial" in entry:
            if flow.get("coarse_spin_up"):
                raise ValueError("initial and coarse_spin_up cannot be combined")
            flow.setdefault("spin_up", 0)
        members = [Parameters(**flow, member=index) for index in range(entry.get("members", 1))]
        count_intervals(duration := entry["duration"], members[0].interval)
        probes, every = entry.get("probes", []), entry.get("snapshot_every")
        Instruments.of(members[0], probes, every and "snapshots", every)
        if plane := entry.get("plane"):
            Plane.of(plane)
        folder = None if any(map(entry.get, _LIVE)) else folder
        if not (entry.get("allow_unresolved") or "initial" in entry):
            members[0].require_resolved()
        wanted = [library.identity(member, duration) for member in members]
        stored = library.find(folder, wanted) if folder else [None for _ in members]
        how = entry.get("threads", 1), entry.get("device", "cpu")
        return cls(members, [*stored], duration, *how, probes, every, entry.get("initial"), plane)

    @property
    def snapshot_count(self) -> int:
        """Of one member."""
        return int(self.duration / self.snapshot_every + 1 + 1e-9) if self.snapshot_every else 0

    @property
    def member_seconds(self) -> float:
        return self.members[0].expected_core_seconds(self.duration)

    def cost(self) -> str:
        missing, each = self.stored.count(None), self.member_seconds
        gigabytes = missing * self.snapshot_count * snapshot_bytes(self.members[0]) / 1e9
        return (
            f"members not stored: {missing} of {len(self.members)}; each takes about "
            f"{_readable(each)}, {_readable(missing * each)} in all"
        ) + f"; their snapshots take {gigabytes:.3g} GB" * bool(gigabytes)

    def origin(self) -> str:
        computed = self.stored.count(None)
        return f"{len(self.members) - computed} STORED members and {computed} computed here"


def _check_restart(name: str, flows: dict[str, Flow]) -> None:
    chain = [name]
    while isinstance(start := flows[chain[-1]].initial, dict):
        if (parent := flows.get(start["series"])) is None or start["series"] in chain:
            raise ValueError(f"{start['series']!r} is no other flow that can run first")
        number = start["time"] / (parent.snapshot_every or 1)
        if abs(number - round(number)) > 1e-6 or round(number) >= parent.snapshot_count:
            raise ValueError(f"{start['series']} takes no snapshot at t = {start['time']:g}")
        chain.append(start["series"])


def plan_flows(config: Config, folder: Path) -> dict[str, Flow]:
    """The config's flows, and the variants of the source flow that test the solver."""
    flows = {}
    for name, entry in config["series"].items():
        if entry["system"] == "navier_stokes":
            with blame(f"series.{name}"):
                flows[name] = Flow.from_config(entry, None if config["recompute"] else folder)
    for name in flows:
        with blame(f"series.{name}.initial"):
            _check_restart(name, flows)
    if source := flows.get("turbulence_source"):
        common = {"duration": config["validation"]["duration"], "spin_up": 0, "coarse_spin_up": 0}
        variants = {name: settings | common for name, settings in VALIDATION_RUNS.items()}
        if any(source.stored):
            duration, seed = config["turbulence"]["live_check"], source.members[0].seed + 1
            variants["live_check"] = {"duration": duration, "seed": seed}
        entry = config["series"]["turbulence_source"] | {"members": 1}
        entry = {key: value for key, value in entry.items() if key not in _LIVE}
        with blame("validation.duration or turbulence.live_check"):
            flows |= {name: Flow.from_config(entry | variants[name], None) for name in variants}
    return flows
