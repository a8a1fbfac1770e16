PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SYSTEM := @PYTHON=$(BIN)/python sh tools/system_packages.sh

.PHONY: demo test test-pdfa test-spark docs benchmark pins

demo: $(VENV)/installed
	$(SYSTEM) pdf
	$(BIN)/reportgen samples/breast-cancer/logistic.csv samples/breast-cancer/tree.csv

test: $(VENV)/installed-dev
	$(SYSTEM) pdf tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto

test-pdfa: $(VENV)/installed-dev
	$(SYSTEM) pdf verapdf
	PATH="$$PATH:$(CURDIR)/.venv/verapdf/bin" $(BIN)/pytest -q -m pdfa

test-spark: $(VENV)/installed-dev
	$(SYSTEM) java
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[spark]'
	$(BIN)/pytest -q -m spark

docs: $(VENV)/installed-dev
	$(BIN)/python tools/make_docs.py
	$(BIN)/python tools/make_pictures.py

benchmark: $(VENV)/installed-dev
	$(BIN)/python benchmarks/peers.py
	$(BIN)/python benchmarks/breadth.py
	$(BIN)/python benchmarks/many_models.py

# Resolves the newest versions afresh.
pins:
	$(PYTHON) -m venv --clear $(VENV)
	$(BIN)/pip install --quiet --upgrade --editable '.[test,dev,spark]'
	$(BIN)/pip list --format=freeze --exclude-editable --exclude pip > constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(SYSTEM) compiler
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	$(BIN)/python -m compileall -q reportgen
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[test,dev]'
	@touch $@
