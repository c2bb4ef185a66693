PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-long test-floors lint install

demo: install
	$(BIN)/mmrsod demo

# Two single-threaded workers are faster than one with two threads.
# The first import of yapf writes a cache, which the other worker could read half written.
PYTEST = $(<D)/bin/python -c 'import yapf' && OMP_NUM_THREADS=1 $(<D)/bin/pytest -n 2 --dist worksteal
test: .venv/.dev
	$(PYTEST) -m 'not long'

test-long: .venv/.dev
	$(PYTEST) -m long

# All tests, with each lower bound in pyproject.toml as the exact version.
FLOORS ?= .venv/floors
test-floors: $(FLOORS)/.dev
	$(PYTEST)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

install: .venv/.installed

# mmengine's OpenCV needs libGL, which servers and slim images lack.
HEADLESS = $(@D)/bin/python -c 'import cv2' 2>/dev/null || \
	$(@D)/bin/pip install --force-reinstall --no-deps opencv-python-headless

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e .
	$(HEADLESS)
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e '.[dev]'
	$(HEADLESS)
	touch $@ .venv/.installed

$(FLOORS)/.dev: pyproject.toml
	$(PYTHON) -m venv $(@D)
	sed '/^requires = /d' $< | grep -oE '"[A-Za-z-]+>=[0-9.]+' | tr -d '"' | tr '>' = > $(@D)/floors.txt
	$(@D)/bin/pip install -c $(@D)/floors.txt -e '.[dev]'
	$(HEADLESS)
	touch $@
