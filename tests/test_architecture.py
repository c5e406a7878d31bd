"""The layout that docs/architecture.md describes."""

import ast
import re
from pathlib import Path

import pytest

from echoshift.planning import code

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "workflow/echoshift"
SHARED = {"compiled", "figure_data", "files", "machine", "messages", "plotting", "progress"}
ENGINE = {"esn", "models", "filtering", "tasks", "learning", "families"}
ESTIMATORS = {"recordings", "sensor", "forecast", "fields", "estimators"}
MAY_IMPORT = dict.fromkeys(SHARED, SHARED) | {
    "esn": {"compiled"},
    "systems": SHARED,
    "recordings": SHARED | {"esn"},
    "models": {"compiled", "esn", "filtering"},
    "filtering": {"compiled", "esn", "models"},
    "tasks": {"compiled", "esn", "models", "filtering"},
    "learning": SHARED | ENGINE - {"families"},
    "families": SHARED | ENGINE,
    "sensor": SHARED | ENGINE | {"recordings"},
    "forecast": SHARED | ENGINE | {"recordings"},
    "fields": SHARED | ENGINE | {"recordings", "sensor", "forecast"},
    "estimators": SHARED | ENGINE | ESTIMATORS,
    "papers": SHARED | ENGINE | ESTIMATORS | {"systems"},
    "planning": SHARED | {"systems", "papers"},
    "cli": SHARED | ENGINE | ESTIMATORS | {"systems"},
}
PARTS = sorted(path.stem for path in PACKAGE.glob("[!_]*") if path.suffix in ("", ".py"))
RULES = re.findall(
    r"^rule (\w+):\n((?:(?: .*)?\n)+)",
    "".join(file.read_text() for file in sorted(ROOT.glob("workflow/rules/*.smk"))),
    re.MULTILINE,
)


@pytest.mark.parametrize("part", PARTS)
def test_imports_point_one_way(part):
    files = [*(PACKAGE / part).rglob("*.py"), *PACKAGE.glob(f"{part}.py")]
    modules = [".".join(file.relative_to(PACKAGE).with_suffix("").parts) for file in files]
    imported = {name.partition(".")[2].partition(".")[0] for name in code.closure(*modules)}
    assert imported <= MAY_IMPORT[part] | {part}


@pytest.mark.parametrize(("name", "text"), RULES, ids=[name for name, _ in RULES])
def test_a_rules_digest_covers_what_its_script_calls(name, text):
    script = ROOT / "workflow/rules" / re.search(r'"(\.\./scripts/\w+\.py)"', text)[1]
    nodes = ast.walk(ast.parse(script.read_text()))
    called = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    called = {module for module in called if module.startswith("echoshift")}
    if name == "dns_member":
        assert "solver=SOLVER_VERSION" in text
    elif name != "simulate":  # Its script and its digest both take the module from the config.
        digested = re.findall(r'"([\w.]+)"', re.search(r"digest\((.*?)\)", text, re.DOTALL)[1])
        assert called
        assert called <= code.closure(*digested)


def test_the_docs_name_every_rule():
    page = (ROOT / "docs/architecture.md").read_text()
    assert [name for name, _ in RULES if not re.search(rf"\b{name}\b", page)] == []
