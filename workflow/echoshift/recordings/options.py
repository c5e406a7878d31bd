"""What a user may say about a file, where its contents do not settle it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from echoshift.recordings.cleaning import Missing, split_codes


class Reading(NamedTuple):
    """Each field has an option of the commands, which docs/recordings.md describes."""

    time: str | None = None  # The time's column, or "none".
    runs: str | None = None  # The column or dimension that tells independent runs apart.
    codes: Sequence[str] = ()  # Words that stand for a missing value.
    header: int | None = None  # The line that names the columns, or 0 if none does.
    sheet: str | None = None
    decimal: str | None = None
    time_format: str | None = None


AS_FOUND = Reading()


def split_options(options: Mapping[str, Any], missing: Missing) -> tuple[Reading, dict[str, Any]]:
    """Return how a command is to read its files, and its other options."""
    own = {name: value for name, value in options.items() if name in Reading._fields}
    others = {name: value for name, value in options.items() if name not in own}
    return Reading(**own, codes=split_codes(missing)[1]), others
