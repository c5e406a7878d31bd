"""How each member of a DNS series will be had: from the library, or from `echoshift dns`."""

import hashlib
import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from echoshift.plan import code, stored
from echoshift.systems.navier_stokes.parameters import Parameters
from echoshift.systems.sampling import count_intervals

_NOT_PARAMETERS = ("system", "duration", "members", "threads", "device", "allow_unresolved")


def readable_cost(core_seconds: float) -> str:
    if core_seconds < 5400:
        return f"{max(core_seconds / 60, 0.1):.1f} core-minutes"
    return f"{core_seconds / 3600:.1f} core-hours"


@dataclass(frozen=True)
class DnsPlan:
    members: list[Parameters]
    stored: list[Path | None]
    duration: float
    threads: int
    device: str
    allow_unresolved: bool

    @staticmethod
    def keys() -> list[str]:
        """What a config entry may hold."""
        return [*_NOT_PARAMETERS, *(f.name for f in fields(Parameters) if f.name != "member")]

    @classmethod
    def from_config(cls, entry: dict[str, Any], library: Path | None) -> "DnsPlan":
        flow = {key: value for key, value in entry.items() if key not in _NOT_PARAMETERS}
        members = [Parameters(**flow, member=index) for index in range(entry.get("members", 1))]
        duration, allow_unresolved = entry["duration"], entry.get("allow_unresolved", False)
        count_intervals(duration, members[0].interval)
        if not allow_unresolved:
            members[0].require_resolved()
        wanted = [stored.identity(member, duration) for member in members]
        files: list[Path | None] = (
            stored.find(library, wanted) if library else [None] * len(members)
        )
        threads, device = entry.get("threads", 1), entry.get("device", "cpu")
        return cls(members, files, duration, threads, device, allow_unresolved)

    @property
    def member_seconds(self) -> float:
        return self.members[0].expected_core_seconds(self.duration)

    def cost(self) -> str:
        missing = self.stored.count(None)
        return (
            f"members not stored: {missing} of {len(self.members)}; each takes about "
            f"{readable_cost(self.member_seconds)}, "
            f"{readable_cost(missing * self.member_seconds)} in all"
        )

    def origin(self) -> str:
        computed = self.stored.count(None)
        return f"{len(self.members) - computed} STORED members and {computed} computed here"

    def arguments(self, member: int) -> list[str]:
        """The options of `echoshift dns` that decide this member's numbers."""
        options = stored.identity(self.members[member], self.duration) | {"device": self.device}
        given = [f"--{k.replace('_', '-')}={v}" for k, v in options.items() if v is not None]
        return given + ["--allow-unresolved"] * self.allow_unresolved

    def checkpoint_name(self, member: int) -> str:
        """Keyed by the parameters and the solver's code, but not the duration, which may grow."""
        solver = code.digest("systems.navier_stokes.simulation")
        key = json.dumps([asdict(self.members[member]), solver])
        return f"{member}-{hashlib.sha256(key.encode()).hexdigest()[:12]}.npz"
