PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-pdfa test-spark test-lowest docs benchmark pins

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

test-pdfa: .venv/installed-dev
	@sh tools/system_packages.sh pdf verapdf
	PATH="$$PATH:$(CURDIR)/.venv/verapdf/bin" $(BIN)/pytest -q -m pdfa

test-spark: .venv/installed-dev
	@sh tools/system_packages.sh java
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[spark]'
	$(BIN)/pytest -q -m spark

# The tests again, with each dependency at the lowest version that pyproject.toml declares. Those left out
# take their answers from newer scikit-learn, SciPy and msgspec.
test-lowest: .venv/installed-dev
	@sh tools/system_packages.sh pdf tests
	$(PYTHON) -m venv .venv/lowest
	$(BIN)/python tools/lowest_pins.py > .venv/lowest/pins.txt
	.venv/lowest/bin/pip install --quiet --constraint .venv/lowest/pins.txt --editable '.[sklearn,test]'
	.venv/lowest/bin/pytest -q -n auto -W ignore::DeprecationWarning \
		-k 'not (multiclass-brier or regression-median_ae or test_wilcoxon or report.schema.json)'

docs: .venv/installed-dev
	$(BIN)/python tools/make_docs.py
	$(BIN)/python tools/make_pictures.py

benchmark: .venv/installed-dev
	$(BIN)/python benchmarks/peers.py
	$(BIN)/python benchmarks/breadth.py
	$(BIN)/python benchmarks/many_models.py

# Resolves the newest versions afresh.
pins:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --upgrade --editable '.[test,dev,spark]'
	$(BIN)/pip list --format=freeze --exclude-editable --exclude pip > constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	$(BIN)/python -m compileall -q reportgen
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[test,dev]'
	@touch $@
