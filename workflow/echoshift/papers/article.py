"""The article, typeset from its source and the results."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import typst


def _caption(display: Path, captions: list[Path]) -> str:
    """From the file of that name, or else of its longest prefix: hybrid.rst for hybrid_fig1.pdf."""
    fitting = [file for file in captions if f"{display.stem}_".startswith(f"{file.stem}_")]
    return " ".join(max(fitting, key=lambda file: len(file.stem)).read_text("utf-8").split())


def typeset(
    manuscript: list[Path], quoted: list[Path], displays: list[Path], captions: list[Path]
) -> bytes:
    """The first file of `manuscript` is the main one. It finds every other file by its name."""
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for file in (*manuscript, *quoted, *displays):
            shutil.copy(file, folder)
        texts = {file.name: _caption(file, captions) for file in sorted(displays)}
        (folder / "captions.json").write_text(json.dumps(texts))
        return typst.compile(str(folder / manuscript[0].name), ignore_system_fonts=True)
