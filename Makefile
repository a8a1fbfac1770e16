PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test docs benchmark pins

demo: .venv/installed
	@sh tools/system_packages.sh pdf
	$(BIN)/reportgen samples/breast-cancer/logistic.csv samples/breast-cancer/tree.csv

test: .venv/installed-dev
	@sh tools/system_packages.sh pdf tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto

docs: .venv/installed-dev
	$(BIN)/python tools/make_docs.py
	$(BIN)/python tools/make_pictures.py

benchmark: .venv/installed-dev
	$(BIN)/python benchmarks/peers.py
	$(BIN)/python benchmarks/breadth.py

# Resolves the newest versions afresh.
pins:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --upgrade --editable '.[dev]'
	$(BIN)/pip list --format=freeze --exclude-editable --exclude pip > constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	$(BIN)/python -m compileall -q reportgen
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@
