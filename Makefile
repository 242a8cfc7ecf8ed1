# Each target makes the virtual environment that it needs, from the versions in constraints.txt.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := pip install --quiet --constraint constraints.txt

.PHONY: demo test lint docs notebooks test-browser test-firefox test-frameworks test-gpu test-install bench

demo: $(VENV)/.train
	$(BIN)/python train/demo.py

test: $(VENV)/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses 2 --dist loadfile

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The site is build/site/docs/index.html. The reference is read anew from the package each time.
docs: $(VENV)/.dev
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs . build/site

notebooks: $(VENV)/.dev
	PATH="$(abspath $(BIN)):$$PATH" SEVENS_QUICK=1 $(BIN)/jupyter execute notebooks/*.ipynb

# Needs Chromium on the PATH.
test-browser: $(VENV)/.dev
	$(BIN)/pytest -q tests/browser

# The same tests in the Firefox on the PATH. The pinned Playwright sends a command that ESR 153 lacks.
test-firefox: $(VENV)/.dev
	$(BIN)/pip install --quiet --upgrade --target $(VENV)/for-firefox playwright==1.60.0
	PYTHONPATH=$(VENV)/for-firefox SEVENS_BROWSER=firefox $(BIN)/pytest -q tests/browser

# RLlib pins an older Gymnasium, so these have an environment of their own.
test-frameworks: .venv-frameworks/.ready
	.venv-frameworks/bin/python -m pytest -q tests/frameworks

# Needs a GPU that the installed torch can use. SEVENS_DEVICE names another device than cuda.
test-gpu: $(VENV)/.dev
	$(BIN)/pytest -q tests/gpu

# Installs the package as a user would, in new environments outside the checkout.
test-install: $(VENV)/.dev
	$(BIN)/pytest -q tests/install

bench: $(VENV)/.bench
	$(BIN)/python benchmarks/run.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.train: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/$(INSTALL) --editable ".[train]"
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/$(INSTALL) --editable ".[train,play,docs,dev]"
	touch $@

$(VENV)/.bench: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/$(INSTALL) --editable ".[train,play,bench]"
	touch $@

.venv-frameworks/.ready: pyproject.toml tests/frameworks/requirements.txt
	$(PYTHON) -m venv .venv-frameworks
	.venv-frameworks/bin/pip install --quiet --requirement tests/frameworks/requirements.txt --editable ".[train,ray]"
	touch $@
