"""Usage: revisions.py FOLDER REVISION...

The tutorial's two commands, and the forecaster's fits of some dysts systems, for each revision.
Each runs from the installed libraries on one core, and the revisions take turns. FOLDER holds the
data of docs/benchmark.md.
"""

import os
import pickle
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import header, row

# isort: split
import numpy as np

from echoshift.papers.benchmark.catalogue import CHAOS_FILE
from echoshift.papers.chaos_benchmark.scores import TASKS, cases

ROOT = Path(__file__).parents[1]
REPEATS, EVERY = 3, 7  # Of a command; and one system in so many is fitted.
COMMANDS = re.findall(r"^echoshift ((?:fit|forecast) .*)", (ROOT / "README.md").read_text(), re.M)
FITS = """
import pickle, sys, time
from echoshift import Forecaster
first, *others = pickle.loads(sys.stdin.buffer.read())
Forecaster().fit(first[:512])
for given in (first, *others):
    started = time.process_time()
    Forecaster().fit(given)
    print(time.process_time() - started)
"""


def python(revision, *arguments, given=None):
    """Return the core-seconds and the output of a Python that imports that revision."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    environment = os.environ | {"PYTHONPATH": f"{revision}/workflow", "PYTHONDONTWRITEBYTECODE": ""}
    done = subprocess.run(
        [sys.executable, *arguments], input=given, env=environment, capture_output=True, check=True
    )
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, done.stdout


def time_commands(revisions):
    """The first run compiles, and is not counted."""
    tutorial = (ROOT / "docs/tutorial.md").read_text()
    python(revisions[0], "-c", re.search(r"<<'END'\n(.*?)END", tutorial, re.DOTALL)[1])
    for words in map(str.split, COMMANDS):
        seconds = [
            [python(each, "-m", "echoshift", *words)[0] for each in revisions]
            for _ in range(1 + REPEATS)
        ]
        row(f"The tutorial's `{words[0]}`", *np.median(seconds[1:], axis=0).round(1))


def time_fits(revisions, folder):
    with np.load(folder / CHAOS_FILE) as file:
        systems = [file[name].astype(float) for name in file.files[::EVERY]]
    for task in TASKS:
        given = pickle.dumps([next(cases(task, each)).given for each in systems])
        seconds = (python(each, "-c", FITS, given=given)[1].split() for each in revisions)
        row(f"Median fit, {task}", *(f"{np.median(list(map(float, own))):.2f}" for own in seconds))


if __name__ == "__main__":
    folder, revisions = Path(sys.argv[1]).resolve(), sys.argv[2:]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for each in revisions:
            subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, each], check=True)
            subprocess.run(["git", "checkout", "--quiet", each], cwd=each, check=True)
        header("Core-seconds", *revisions)
        time_commands(revisions)
        time_fits(revisions, folder)
