"""Which run of the workflow a folder belongs to. A cluster's jobs can outlive their controller."""

import os
import secrets
from pathlib import Path

from echoshift.files.atomic import replacing

_VARIABLE, _FILE = "ECHOSHIFT_RUN", Path(".snakemake/echoshift.run")


def claim() -> None:
    """Make the folder this process's. Its jobs inherit the token through the environment."""
    os.environ[_VARIABLE] = f"{Path.cwd().resolve()}\n{secrets.token_hex(8)}"
    with replacing(_FILE) as partial:
        partial.write_text(os.environ[_VARIABLE])


def is_superseded() -> bool:
    """Return whether a newer run than this job's has claimed the folder."""
    token = os.environ.get(_VARIABLE, "")
    if not token.startswith(f"{Path.cwd().resolve()}\n") or not _FILE.exists():
        return False
    return _FILE.read_text() != token
