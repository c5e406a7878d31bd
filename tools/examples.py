"""Runs the worked examples of the manual, which draws their pictures again."""

import re
from contextlib import chdir
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "docs/examples"


def run(page, folder):
    """Run a page's code in `folder`, and return its variables."""
    variables = {}
    with chdir(folder):
        exec("\n".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)), variables)
    return variables


if __name__ == "__main__":
    for page in sorted(FOLDER.glob("*.md")):
        run(page, FOLDER)
