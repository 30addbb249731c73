PYTHON ?= python3
BIN := .venv/bin
# Lint loads the settings, which must not touch a real data folder.
SCRATCH := SEARCHYARD_DATA_DIR=.data/lint SEARCHYARD_ENV_FILE=/dev/null
COMPILE := uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml

.PHONY: run offline test lint bench pin

run: .venv/requirements
	@exec $(BIN)/python manage.py serve $(ARGS)

offline: .venv/requirements-dev
	@SEARCHYARD_DATA_DIR=.data/offline SEARCHYARD_ENV_FILE=/dev/null \
		exec $(BIN)/python -m tests.simulator -- $(BIN)/python manage.py serve $(ARGS)

test: .venv/requirements-dev
	$(BIN)/pytest $(ARGS)

lint: .venv/requirements-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(SCRATCH) $(BIN)/mypy
	$(BIN)/lint-imports
	$(SCRATCH) $(BIN)/python manage.py makemigrations --check --dry-run

bench: .venv/requirements-dev benchmarks/.litellm/bin/litellm
	$(BIN)/python -m benchmarks $(ARGS)

benchmarks/.litellm/bin/litellm:
	$(PYTHON) -m venv benchmarks/.litellm
	benchmarks/.litellm/bin/pip install -q 'litellm[proxy]'

# Needs uv.
pin:
	$(COMPILE) --all-extras --group dev -o requirements-dev.txt
	$(COMPILE) -c requirements-dev.txt -o requirements.txt

.venv/%: %.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -r $<
	touch $@
