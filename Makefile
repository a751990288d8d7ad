# Needs Python 3.15, Node.js 26, git and make.

ifeq ($(OS),Windows_NT)
PYTHON ?= python
PEERS_PYTHON ?= py -3.13
BIN := $(CURDIR)/.venv/Scripts
export PATH := $(BIN);$(PATH)
else
PYTHON ?= python3
PEERS_PYTHON ?= python3.13
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
SPARE_TIME := nice -n 19
endif

# The tests start Python hundreds of times.
unexport PYTHONDONTWRITEBYTECODE

PY := "$(BIN)/python"
NPM := npm --prefix frontend
STAMP := $(PY) -c "import pathlib, sys; pathlib.Path(sys.argv[1]).touch()"
FRONTEND := backend/wingtrace/static/report.js
FRONTEND_SOURCES := $(wildcard frontend/vite*.ts frontend/index.html frontend/src/*.* frontend/src/*/*.* frontend/src/*/*/*.*)

.PHONY: run install test pytest e2e lint spare-lint types format browser faults bench docs wheel

run: install
	"$(BIN)/wingtrace" serve --demo $(ARGS)

install: .venv/installed $(FRONTEND)

test: install browser
	$(NPM) test
	$(MAKE) pytest
	$(MAKE) --jobs=2 e2e spare-lint

# glibc keeps freed memory and asks for large pages, as page faults are slow on a virtual machine.
pytest: export GLIBC_TUNABLES = glibc.malloc.hugetlb=1:glibc.malloc.mmap_threshold=33554432:glibc.malloc.trim_threshold=268435456
pytest: install
	$(PY) -m pytest --numprocesses=3 --dist=loadgroup --no-loadscope-reorder $(ARGS)

e2e: export OPENBLAS_NUM_THREADS = 1
e2e: install browser
	$(NPM) run e2e -- $(ARGS)

# In the time that the browser's tests leave over, because those have deadlines.
spare-lint: install
	$(SPARE_TIME) $(MAKE) lint

lint: types
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy
	"$(BIN)/lint-imports" --no-logo
	$(NPM) run lint

types: .venv/installed frontend/node_modules/installed
	$(PY) -m wingtrace.api.schema frontend/openapi.json
	$(NPM) run types

format: .venv/installed frontend/node_modules/installed
	$(PY) -m ruff format .
	$(PY) -m ruff check --fix .
	$(NPM) run format

browser: frontend/node_modules/installed
	$(NPM) run browser

faults: install
	FAULT_KILLS=50 $(PY) -m pytest --quiet --capture=no tests/lab/test_faults.py

bench: install browser .peers/installed
	$(PY) -m benchmarks $(ARGS)

docs: .venv/installed
	$(PY) -m wingtrace.analysis.reference docs/analyses.md

wheel: .venv/installed
	$(PY) -m build --wheel

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PY) -m pip install --quiet --constraint constraints.txt --editable ".[dev,learn]"
	$(STAMP) $@

# gensim and hmmlearn have no builds for a later Python than 3.13.
.peers/installed: benchmarks/peers.txt | .venv/installed
	$(PEERS_PYTHON) -m venv --clear .peers
	$(PY) -m pip --python .peers install --quiet --requirement $<
	$(STAMP) $@

frontend/node_modules/installed: frontend/package-lock.json
	$(NPM) ci --no-audit --no-fund
	$(STAMP) $@

$(FRONTEND): frontend/node_modules/installed $(filter-out %.d.ts,$(FRONTEND_SOURCES))
	$(NPM) run build
