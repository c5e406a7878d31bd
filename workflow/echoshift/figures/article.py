"""The article, typeset from its source and the results."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import typst


def typeset(manuscript: list[Path], results: list[Path], captions: dict[str, str]) -> bytes:
    """The first file of `manuscript` is the main one. It finds every other file by its name."""
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for file in (*manuscript, *results):
            shutil.copy(file, folder)
        (folder / "captions.json").write_text(json.dumps(captions))
        return typst.compile(str(folder / manuscript[0].name), ignore_system_fonts=True)
