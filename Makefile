PYTHON ?= python3.11
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python -c constraints.txt

.PHONY: demo install test lint bench pins

demo: .venv/.base
	$(BIN)/cogspeech demo

install: .venv/.extras

test: .venv/.dev
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The versions that were tested, from the environment that passed.
pins:
	$(BIN)/uv pip freeze --python $(BIN)/python --exclude-editable | sed 's/+cpu//' > constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.base: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) -e .
	touch $@

# torch comes through pip, which follows the machine's own configuration to a CPU build where there is one.
.venv/.extras: .venv/.base
	$(BIN)/pip install --quiet -c constraints.txt torch
	$(INSTALL) -e ".[neural,asr]"
	touch $@

.venv/.dev: .venv/.extras
	$(INSTALL) --group dev
	touch $@
