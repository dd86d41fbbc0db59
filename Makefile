PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test check

demo: .venv/product
	$(BIN)/stentor evolve pavlov --seconds 35 --target-skill 0.9

test: .venv/test-tools
	$(BIN)/pytest --numprocesses 2 --dist worksteal

check: .venv/test-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/product: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/test-tools: .venv/product
	$(BIN)/pip install --quiet --editable '.[test]'
	touch $@
