PYTHON ?= python3
BIN := .venv/bin
# The guards, on real Cognee, and the folders whose tests need no builder of their own.
QUICK := guards extraction files privacy recall sessions statements

.PHONY: demo quick test lint

demo: .venv/installed
	$(BIN)/graphmem demo

quick: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist worksteal $(addprefix tests/,$(QUICK)) -m "not server and not slow" $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q graphmem
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python -m compileall -q graphmem
	touch $@ .venv/installed
