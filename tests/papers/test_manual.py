import json
import re
import subprocess
from pathlib import Path

import pytest

from echoshift.papers.manual import check

NUMBERS = {"a.gain": "12", "a.gain.interval": "12 (8.0 to 1.6e5)", "b.mean": "0.70 ± 0.01"}
RIGHT = """At 32 it gains 12<!--a.gain-->, or 12 (8.0 to 1.6e5)<!--a.gain.interval-->.
T = 0.70 ± 0.01<!--b.mean-->.

<!-- errors.md -->
| 1 |

<!-- end -->

<!-- search.md -->
| 7 |

<!-- end -->
"""


def checked(folder, text):
    files = {"README.md": text, "numbers.json": json.dumps(NUMBERS), "errors.md": "| 1 |\n"}
    for name, content in files.items():
        (folder / name).write_text(content)
    return check([folder / "README.md"], folder / "numbers.json", [folder / "errors.md"])


def test_a_page_that_agrees_says_what_was_checked(tmp_path):
    summary = "README.md: 3 figures agree, errors.md (agrees), search.md (not built)\n"
    assert checked(tmp_path, RIGHT) == summary


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("gains 12", "gains 112"), ("8.0", "8.1"), ("± 0.01", "± 0.02"), ("| 1", "| 2")],
)
def test_a_stale_figure_fails_and_the_log_mends_it(tmp_path, capsys, right, wrong):
    with pytest.raises(ValueError, match="differs"):
        checked(tmp_path, RIGHT.replace(right, wrong))
    patch = capsys.readouterr().err + "Error: the manual differs\n"
    subprocess.run(["git", "apply", "-p0"], input=patch, text=True, cwd=tmp_path, check=True)
    assert (tmp_path / "README.md").read_text() == RIGHT


def test_a_figure_that_the_workflow_lacks_fails(tmp_path):
    with pytest.raises(ValueError, match="differs"):
        checked(tmp_path, "3<!--a.gian-->\n")


def test_no_semicolon_follows_a_call_in_the_article():
    """Typst takes it for the end of the call, and does not print it. An escaped one is printed."""
    call = re.compile(r"#[\w-]+\((?:[^()\n]|\([^()\n]*\))*\);")
    assert call.search('is #n(flow("x")); on') and not call.search(r'is #n("x")\; on')
    sources = (Path(__file__).parents[2] / "paper").glob("*.typ")
    assert [found for file in sources for found in call.findall(file.read_text())] == []
