# `make compare` runs the main job, and `make test` the tests. Both set up .venv first.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
TIANSHOU := --no-deps "tianshou>=2.1,<3"

.PHONY: compare test lint floors peers

compare: .venv/run
	$(BIN)/menace-gym compare $(ARGS)

test: .venv/dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests again, on the oldest version of each package that pyproject.toml allows.
floors:
	$(PYTHON) -m venv --clear .venv-floors
	sed -n '/^dependencies/,/^.project.scripts/p' pyproject.toml | grep -o '"[^"]*>=[0-9.]*' \
		| sed 's/"//; s/\[.*\]//; s/>=/==/' > .venv-floors/floors.txt
	.venv-floors/bin/python -m pip install --quiet "pip>=25.1"
	.venv-floors/bin/python -m pip install --quiet --constraint constraints.txt \
		--constraint .venv-floors/floors.txt --editable ".[sb3,web,pettingzoo,cluster]" --group test
	.venv-floors/bin/python -m pip install --quiet $(TIANSHOU)
	.venv-floors/bin/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

# The packages that the speed benchmarks measure us against.
peers: .venv/run
	$(PIP) --group peers

.venv/run: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) "pip>=25.1"
	$(PIP) --editable ".[sb3,web]"
	touch $@

.venv/dev: .venv/run
	$(PIP) --editable ".[pettingzoo,cluster]" --group dev
	$(PIP) $(TIANSHOU)
	touch $@
