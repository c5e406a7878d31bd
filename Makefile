# make          set up, then build every result      make ARGS="transfer --dry-run"
# make test     set up, then run the tests
# make lint     ruff, mypy, snakefmt and snakemake --lint
# make benchmark   the forecaster against its rivals, in an environment of its own
# make pins     refresh requirements.txt and envs/ (needs conda or micromamba)

PYTHON ?= python3
CORES ?= 8
BIN := .venv/bin

.PHONY: all setup test lint benchmark pins
all: setup
	$(BIN)/snakemake $(ARGS) --cores $(CORES)

setup: .venv/.ready

.venv/.ready: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or newer is needed: try make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

test: setup
	$(BIN)/python -m pytest $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy workflow/scripts --disable-error-code name-defined # Snakemake defines `snakemake`.
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

.venv-benchmark/.ready: envs/benchmark.txt
	$(PYTHON) -m venv .venv-benchmark
	.venv-benchmark/bin/python -m pip install --quiet --no-deps --requirement $<
	touch $@

benchmark: .venv-benchmark/.ready
	.venv-benchmark/bin/snakemake benchmark $(ARGS) --cores $(CORES)

pins: setup
	$(BIN)/python tools/pin.py
