"""A record of finished evaluations, so that a search resumes where it was stopped."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from echoshift.files.atomic import replacing
from echoshift.files.versions import require_known

FORMAT_VERSION = 1


def remembered(
    path: Path, purpose: str, evaluate: Callable[[Any], float]
) -> Callable[[Any], float]:
    """`evaluate`, with each answer kept in `path`. Answers for another `purpose` are never used."""
    journal: dict[str, Any] = {"format_version": FORMAT_VERSION, "answers": {}}
    if path.exists():
        try:
            journal = json.loads(path.read_text())
        except ValueError:
            raise ValueError(f"the search journal {path} is damaged; delete it") from None
    require_known(path, journal["format_version"], FORMAT_VERSION)
    answers = journal["answers"].setdefault(purpose, {})

    def recall(question: Any) -> float:
        key = json.dumps(question, sort_keys=True)
        if key not in answers:
            answers[key] = evaluate(question)
            with replacing(path) as partial:
                partial.write_text(json.dumps(journal))
        return float(answers[key])

    return recall
