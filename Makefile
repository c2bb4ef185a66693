PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint install

demo: install
	$(BIN)/mmrsod demo

# Two single-threaded workers are faster than one with two threads.
test: .venv/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: .venv/.installed

# mmengine's OpenCV needs libGL, which servers and slim images lack.
HEADLESS := $(BIN)/python -c 'import cv2' 2>/dev/null || \
	$(BIN)/pip install --force-reinstall --no-deps opencv-python-headless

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
