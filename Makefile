PYTHON ?= python3
BIN := .venv/bin
CORPUS ?= ../shared/data

.PHONY: demo test check train

demo: .venv/installed
	$(BIN)/rupturewatch demo

test: .venv/installed-dev
	$(BIN)/pytest -q -rs

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Its own environment, so that the tests keep proving that nothing else needs torch.
train: .venv-train/installed
	.venv-train/bin/python -m models.training $(CORPUS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -e .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -e '.[dev]'
	touch $@ .venv/installed

.venv-train/installed: pyproject.toml
	$(PYTHON) -m venv .venv-train
	.venv-train/bin/pip install torch==2.13.0 -e '.[train]'
	touch $@
