"""Whether a model's file is that of a field. Quick to import, since every `predict` asks."""

from contextlib import suppress
from pathlib import Path

from echoshift.files import models

FORECASTER, SENSOR = "field forecast", "field transfer"


def holds(path: Path, kind: str) -> bool:
    """Whether a file is a sound model of this kind. Reading it as another will name any damage."""
    with suppress(ValueError, OSError):
        # Most models are told by their bytes alone, and so are spared a second opening.
        return kind.encode() in path.read_bytes() and models.opened(path, kind) is not None
    return False
