PYTHON ?= python3
BIN := .venv/bin
# For results, starter and benchmarks: your copy of Memento10k, and the authors' predictions for it.
MEMENTO ?= $(error Set MEMENTO to your Memento10k folder)
PREDICTIONS ?= $(error Set PREDICTIONS to the folder of the authors' Memento10k predictions)
CACHE ?= cache

.PHONY: run test lint install-all results starter benchmarks

run: .venv/.base
	$(BIN)/memlens serve

test: .venv/.all
	$(BIN)/pytest

lint: .venv/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install-all: .venv/.all

results: .venv/.all
	$(BIN)/python -m benchmarks.results "$(MEMENTO)" "$(PREDICTIONS)" "$(CACHE)"

starter: results
	$(BIN)/python -m precompute.starter "$(CACHE)"

benchmarks: .venv/.all
	$(BIN)/pip install --quiet -c requirements.txt -e ".[benchmark]"
	$(BIN)/python -m benchmarks "$(MEMENTO)" "$(CACHE)"

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/pip install -c requirements.txt -e .
	touch $@

.venv/.all: pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/pip install -r requirements.txt -e .
	touch $@ .venv/.base
