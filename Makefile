PYTHON ?= python3
BIN := .venv/bin
KERNELS := $(wildcard textgen/kernels/c/*)

.PHONY: demo test lint bench install

demo: install
	$(BIN)/textgen train data/shakespeare.txt --out checkpoints/shakespeare --overwrite
	$(BIN)/textgen generate checkpoints/shakespeare "MACBETH."

test: install
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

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
.venv/installed: pyproject.toml setup.py $(KERNELS) | $(BIN)/pip
	@echo "Installing into .venv. The first time, TensorFlow takes a few minutes."
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@$(BIN)/python -c 'from textgen.kernels.paths import native; exit(not native)' || \
		echo "The C kernels were not built, so textgen will be slower. It needs a C compiler" \
		"and Python's headers; see docs/installing.md. Then: rm $@ && make install"
	$(BIN)/python -m compileall -q textgen
	touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null || \
		{ echo "textgen needs Python 3.11 to 3.14, and $(PYTHON) is missing or is another." \
		"Install one, and name it: make PYTHON=python3.12"; exit 1; }
	@$(PYTHON) -c 'import ensurepip, venv' 2>/dev/null || \
		{ echo "$(PYTHON) cannot make an environment. On Debian or Ubuntu:" \
		"apt install python3-venv"; exit 1; }
	$(PYTHON) -m venv .venv
