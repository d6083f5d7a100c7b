PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet

.PHONY: run test lint bench

run: $(VENV)/.package
	$(BIN)/python examples/self_play.py

test: $(VENV)/.package $(VENV)/.group-test
	cargo test --locked
	$(BIN)/pytest

lint: $(VENV)/.package $(VENV)/.group-lint
	cargo fmt --check
	PYO3_PYTHON=$(abspath $(BIN))/python cargo clippy --locked --all-targets --all-features -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy

bench: $(VENV)/.package $(VENV)/.group-bench
	$(BIN)/python benches/engine.py
	cargo bench --locked --quiet --bench walls

# Dependency groups need pip 25.1.
$(VENV)/.pip:
	$(PYTHON) -m venv $(VENV)
	$(PIP) "pip>=25.1"
	touch $@

$(VENV)/.package: $(VENV)/.pip pyproject.toml Cargo.toml Cargo.lock $(shell find src -name '*.rs')
	$(PIP) --editable .
	touch $@

$(VENV)/.group-%: $(VENV)/.pip pyproject.toml
	$(PIP) --group $*
	touch $@
