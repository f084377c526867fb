PYTHON ?= python3
BIN := .venv/bin
export NO_MKDOCS_2_WARNING := 1

.PHONY: serve build accept lint test test-quick bench

serve: .venv/site.ok
	$(BIN)/mkdocs serve --livereload

build: .venv/site.ok
	$(BIN)/mkdocs build --strict

accept: .venv/site.ok
	$(BIN)/readleft accept

lint: .venv/test.ok
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint .venv/frameworks.ok
	$(BIN)/pytest -n auto --maxprocesses 4

test-quick: lint
	$(BIN)/pytest -n auto --maxprocesses 4 -m "not frameworks and not browser and not slow"

bench: .venv/frameworks.ok .venv/test.ok .venv/bench.ok
	$(BIN)/python -m benchmarks

# A set-up that failed halfway leaves python behind, but no pip.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("This needs Python 3.11 or newer, not %d.%d.%d. Name one: make serve PYTHON=python3.13" % sys.version_info[:3])'
	$(PYTHON) -m venv .venv

# Each stamp stands for one of the extras in pyproject.toml; site has none.
.venv/%.ok: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/python -m pip install -c constraints.txt -e ".$(patsubst %,[%],$(filter-out site,$*))"
	touch $@
