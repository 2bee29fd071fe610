PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# Prints the command as a user would type it, then runs it.
show = @printf '\n$$ kgbuilder %s\n' '$(1)'; $(BIN)/kgbuilder $(1)
PRIZES := "MATCH (p:Person)-[r:WON_AWARD]->(a) WHERE r.year_from < 1925 RETURN r.time, p.name, a.name, r.confidence ORDER BY r.year_from, p.name"

.PHONY: demo test lint install

demo: export KGBUILDER_GRAPH := build/demo
demo: $(VENV)/.installed
	$(call show,build ingest/sample --prune --reextract)
	$(call show,timeline "Marie Curie")
	$(call show,query changes --param from=1914 --param to=1918)
	$(call show,query $(PRIZES) --min-confidence 0.8)
	@printf '\nTo ask more:\n  source $(BIN)/activate\n  kgbuilder query --list\n  kgbuilder person "Niels Bohr" --graph $(KGBUILDER_GRAPH)\n  kgbuilder serve --graph $(KGBUILDER_GRAPH)\n'

test: lint
	$(BIN)/pytest

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(VENV)/.installed

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

$(VENV)/.installed: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable '.[serve]'
	$(BIN)/python -m compileall -q kgbuilder
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable '.[dev]'
	$(BIN)/python -m compileall -q kgbuilder
	@touch $@ $(VENV)/.installed
