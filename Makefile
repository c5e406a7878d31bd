# make          set up, then build every result      make ARGS="transfer --dry-run"
# make test     set up, then run the tests
# make docs     the manual as a site, in build/manual; any warning fails it
# make lint     ruff, mypy, snakefmt and snakemake --lint
# make benchmark   both estimators against their rivals, in an environment of its own
# make record   keep the benchmark's results in resources/benchmarks
# make pins     refresh requirements.txt and envs/

PYTHON ?= python$(shell cat .python-version)
CORES ?= 8
BIN := .venv/bin

# Where Snakemake's `immutables` has no wheel, its plain Python form is built, with no compiler.
define install
$(1)/bin/python -m pip install --quiet --no-deps --constraint $(2) immutables \
	--config-settings=--global-option=build_py --config-settings=--build-option=--skip-build
$(1)/bin/python -m pip install --quiet --no-deps --requirement $(2)
endef

.PHONY: all setup test docs lint benchmark record pins
all: setup
	$(BIN)/snakemake $(ARGS) --cores $(CORES)

setup: .venv/.ready

.venv/.ready: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14))' \
		|| { echo "Python 3.14 is needed: install it, or name it with make PYTHON=..."; exit 1; }
	$(PYTHON) -m venv .venv
	$(call install,.venv,requirements.txt)
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	$(BIN)/python tools/compile.py
	touch $@

test: setup
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile $(ARGS)

docs: setup
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs . build/manual

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy workflow/scripts --disable-error-code name-defined # Snakemake defines `snakemake`.
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

.venv-benchmark/.ready: envs/benchmark.txt
	$(PYTHON) -m venv .venv-benchmark
	$(call install,.venv-benchmark,$<)
	touch $@

benchmark: .venv-benchmark/.ready
	.venv-benchmark/bin/snakemake benchmark $(ARGS) --cores $(CORES)

record: setup
	$(BIN)/python tools/record.py

pins: setup
	$(BIN)/python tools/pin.py
