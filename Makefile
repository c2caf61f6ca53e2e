PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt
# One process a core, so PyTorch must not start a thread a core in each.
# Files run in their folders' order, so that the browser tests start early and share one server.
PYTEST := env OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder
BUILT := static/dist/.built

.PHONY: run demo test test-team test-firefox services check bench drills wheel

run: .venv/.product $(BUILT)
	$(BIN)/crashmark serve $(if $(FOOTAGE),"$(FOOTAGE)") $(ARGS)

demo: .venv/.product $(BUILT)
	$(BIN)/crashmark demo $(ARGS)

test: .venv/.development $(BUILT)
	scripts/install-programs ffmpeg chromium
	cd frontend && npm test
	$(PYTEST) -m 'not team and not drill and not firefox and not tour' $(ARGS)

test-team: .venv/.development $(BUILT) services
	$(BIN)/python -m tests.support.services $(PYTEST) -m 'team or server' $(ARGS)

test-firefox: .venv/.development $(BUILT)
	scripts/install-programs ffmpeg firefox-esr
	$(BIN)/pytest -m firefox tests/browser $(ARGS)

services: .tools/bin/weed
	scripts/install-programs ffmpeg redis-server caddy pg_ctlcluster:postgresql

.tools/bin/weed:
	micromamba create --quiet --yes --prefix "$(CURDIR)/.tools" --channel conda-forge seaweedfs docker-compose

check: .venv/.development frontend/node_modules/.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd frontend && npm run check

bench: .venv/.development $(BUILT) $(if $(filter load,$(or $(ONLY),load)),services)
	scripts/install-programs ffmpeg chromium
	$(BIN)/python -m benchmarks $(ONLY)

drills: .venv/.development $(BUILT) services
	$(BIN)/pytest -m drill tests/drills $(ARGS)

wheel: .venv/.development
	$(BIN)/python -m build --wheel

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable .
	$(BIN)/python -m compileall -q annotator api
	touch $@

.venv/.development: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable '.[models,team,development]'
	$(BIN)/python -m compileall -q annotator api
	touch $@ .venv/.product

frontend/node_modules/.installed: frontend/package-lock.json
	cd frontend && npm ci --no-audit --no-fund
	touch $@

$(BUILT): frontend/node_modules/.installed $(shell find frontend/src -type f) frontend/vite.config.ts
	cd frontend && npm run build
	touch $@
