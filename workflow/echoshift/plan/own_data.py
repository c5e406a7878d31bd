"""A config entry for a user's files, as options of `echoshift fit` and `echoshift predict`."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class OwnData:
    entry: dict[str, Any]

    def __post_init__(self) -> None:
        self.predictions()

    def _all(self, key: str) -> list[str]:
        given = self.entry.get(key, [])
        return given if isinstance(given, list) else [given]

    @property
    def sources(self) -> list[str]:
        return self._all("source")

    @property
    def targets(self) -> list[str]:
        return self._all("target")

    def predictions(self) -> dict[str, str]:
        """The files to predict for, by the name of their result. By default, the targets."""
        files = self._all("predict") or self.targets
        named = {re.sub(r"[^\w.-]", "_", Path(file).stem): file for file in files}
        if len(named) < len(files):
            raise ValueError("the files to predict for must have different names")
        return named

    def time_option(self) -> list[str]:
        return [f"--time={name}" for name in self._all("time")]

    def fit_options(self) -> list[str]:
        keys = sorted(set(self.entry) - {"predict"})
        return [f"--{key}={value}" for key in keys for value in self._all(key)]
