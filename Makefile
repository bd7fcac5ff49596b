# `make compare` runs the main job, and `make test` the tests. Both set up .venv first.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: compare test lint peers

compare: .venv/run
	$(BIN)/menace-gym compare $(ARGS)

test: .venv/dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The packages that the speed benchmarks measure us against.
peers: .venv/run
	$(PIP) --group peers

.venv/run: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) "pip>=25.1"
	$(PIP) --editable ".[sb3,web]"
	touch $@

# The recipes are tested on TorchRL and Tianshou. Tianshou's own pins would hold pandas back.
.venv/dev: .venv/run
	$(PIP) --editable ".[pettingzoo,cluster]" --group dev
	$(PIP) torchrl deepdiff h5py overrides sensai-utils tensorboard tqdm
	$(PIP) --no-deps "tianshou>=2.1,<3"
	touch $@
