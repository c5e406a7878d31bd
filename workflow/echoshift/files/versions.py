"""Every kind of file has a format version, and none is read by code that is older than it."""

from pathlib import Path


class NewerFormatError(ValueError):
    pass


def require_known(path: Path, version: int, newest: int) -> None:
    if version > newest:
        raise NewerFormatError(
            f"{path} has format {version}, from a newer echoshift: upgrade to read it"
        )
