PYTHON ?= python3
BIN := .venv/bin
KERNELS := $(wildcard textgen/kernels/c/*)

.PHONY: demo test lint bench install

demo: install
	$(BIN)/textgen train data/shakespeare.txt --out checkpoints/shakespeare --overwrite
	$(BIN)/textgen generate checkpoints/shakespeare "MACBETH."

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# make bench [ARGS="sampling startup --corpus FILE"]
bench: install
	$(BIN)/python -m pip install --quiet --editable ".[bench]"
	$(BIN)/python -m benchmarks $(ARGS)

install: .venv/installed

# Installing also builds the C kernels, so it is done again when they change.
.venv/installed: pyproject.toml setup.py $(KERNELS)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "textgen needs Python 3.11 or newer. Try: make PYTHON=python3.12"; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python -m compileall -q textgen
	touch $@
