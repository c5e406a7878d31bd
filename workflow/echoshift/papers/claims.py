"""The verdicts on both papers."""

import json
from typing import Any

import xarray as xr

from echoshift.papers.inubushi_goto import claims as inubushi_goto
from echoshift.papers.lesjak_doan import claims as lesjak_doan

PAPERS = {"Inubushi & Goto": inubushi_goto, "Lesjak & Doan": lesjak_doan}


def judge(config: dict[str, Any], **results: xr.Dataset) -> str:
    """JSON. A claim is "not tested" if its result is missing, or was run with other settings."""
    rows = []
    for paper, module in PAPERS.items():
        evidence = module.evidence(config, results)
        rows += [{"paper": paper} | claim.judge(evidence) for claim in module.CLAIMS]
    return json.dumps(rows, indent=2, ensure_ascii=False) + "\n"
