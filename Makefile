PYTHON ?= python3
BIN := .venv/bin
EXTRAS = $(shell $(PYTHON) -c 'import tomllib; \
	extras = tomllib.load(open("pyproject.toml", "rb"))["project"]["optional-dependencies"]; \
	print(*extras.keys() - {"dev"}, sep=",")')

.PHONY: demo quick test hosts oldest newest lint bench docs lock

demo: .venv/ready
	$(BIN)/retest demo

quick: .venv/ready-dev
	$(BIN)/pytest -n auto --quick

test: .venv/ready-dev .venv/wheels
	$(BIN)/pytest -n auto --cold

hosts: .venv/hosts

oldest:
	$(PYTHON) -m venv --clear .venv/oldest
	.venv/oldest/bin/pip install --quiet uv
	.venv/oldest/bin/uv pip install --quiet --python .venv/oldest --resolution lowest-direct \
		--reinstall-package directive-retest '.[$(EXTRAS)]'
	.venv/oldest/bin/python .ci/smoke.py --extras

newest:
	rm -rf .venv/newest
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv/newest" --channel conda-forge 'python>=3.14' pip
	.venv/newest/bin/python -m pip install --quiet --root-user-action ignore .
	.venv/newest/bin/python .ci/smoke.py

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

.venv/hosts: tests/hosts/rig/requirements.txt | .venv/ready
	rm -rf $@ $@.part
	$(BIN)/pip install --quiet --no-deps --target $@.part --requirement $<
	mv $@.part $@
