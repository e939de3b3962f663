PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo quick test lint bench docs lock

demo: .venv/ready
	$(BIN)/retest demo

quick: .venv/ready-dev
	$(BIN)/pytest -n auto --quick

test: .venv/ready-dev .venv/wheels
	$(BIN)/pytest -n auto --cold

lint: .venv/ready-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/ready-dev
	$(BIN)/python -m benchmarks

docs: .venv/ready
	$(BIN)/python -m tests.docs.reference

lock: .venv/ready
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --all-extras --python-version 3.11 \
		--no-annotate --custom-compile-command "make lock" pyproject.toml -o requirements.lock

.venv/ready: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("retest needs Python 3.11 or later: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable .
	@touch $@

.venv/ready-dev: .venv/ready
	$(BIN)/pip install --quiet --requirement requirements.lock
	@touch $@

.venv/wheels: tests/loop/wheels.txt | .venv/ready
	rm -rf $@ $@.part
	grep -v '^#' $< | xargs -L 1 $(BIN)/pip download --quiet --only-binary :all: --dest $@.part
	mv $@.part $@
