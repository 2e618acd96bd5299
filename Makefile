# Every target is one or two plain commands; docs/install.md lists them for systems without make.
.DEFAULT_GOAL := help
.PHONY: help env reproduce verify test lint lab book slides bench data lock
.DELETE_ON_ERROR:

ifeq ($(OS),Windows_NT)
  BIN := Scripts
  EXE := .exe
else
  BIN := bin
endif

# The Pythons for which every locked package has a wheel. With a newer one, pip would try to compile cvxpy.
PROBE := import ensurepip, platform, sys; \
  intel_mac = sys.platform == 'darwin' and platform.machine() == 'x86_64'; \
  assert (3, 11) <= sys.version_info[:2] <= ((3, 13) if intel_mac else (3, 14)); print('usable')
usable = $(if $(filter usable,$(shell $1 -I -c "$(PROBE)" 2>&1 || exit 0)),$1)
version = $(or $(call usable,python$1),$(if $(EXE),$(call usable,py -$1)))
FOUND = $(or $(call usable,python3),$(call usable,python),$(call version,3.14),$(call version,3.13),$(call version,3.12),$(call version,3.11))
NEEDED := Python 3.11 to 3.14 (3.13 on an Intel Mac) with its venv module

space := $(subst ,, )
ACTIVE := $(subst $(space),\ ,$(subst \,/,$(CONDA_PREFIX)))

# An active conda environment is used if it holds fuzzygrain, as one made from environment.yml does.
ifneq ($(and $(CONDA_PREFIX),$(wildcard $(ACTIVE)/$(BIN)/fuzzygrain$(EXE))),)
  PY := "$(CONDA_PREFIX)/$(if $(EXE),python.exe,bin/python)"
  # This checkout's code, even if the environment was made from another.
  export PYTHONPATH := $(CURDIR)/lib
else
  PY := ".venv/$(BIN)/python"
  READY := .venv/ready
  PINS := -c requirements.lock
endif

# A Python named with PYTHON= is taken on trust, since wheels for it may have appeared.
TRUSTED = $(and $(PYTHON),$(if $(call usable,$(PYTHON)),,yes))
ifeq ($(wildcard .venv/pyvenv.cfg),)
  CREATE = $(or $(PYTHON),$(FOUND),$(error Found no $(NEEDED). Install one, or name it: make PYTHON=/path/to/python)) -m venv .venv
else
  CREATE = $(if $(or $(call usable,$(PY)),$(TRUSTED)),$(PY),$(error .venv does not hold $(NEEDED). Delete it and run make again)) -m ensurepip
endif
PIP := $(PY) -m pip install --disable-pip-version-check $(PINS)

help: ## list these targets
	@$(or $(PYTHON),$(if $(EXE),python,python3)) -c "import re; [print(f'make {t:<10} {s}') for t, s in re.findall(r'(?m)^(\w+):.*## (.*)', open('Makefile', encoding='utf-8').read())]"
	@echo Pass options with ARGS, as in: make reproduce ARGS=--quick

env: $(READY) ## only create the environment, and compile the inner loops

.venv/ready: requirements.lock pyproject.toml
	$(CREATE)
	$(PIP) --prefer-binary -e ".[lab,dask,book,dev]"
	$(PY) -m fuzzygrain compile
	@$(PY) -c "open('$@', 'wb').close()"

reproduce: $(READY) ## run every notebook; replace figures/ and the notebooks' outputs
	$(PY) -m fuzzygrain reproduce $(ARGS)

verify: $(READY) ## rerun into a scratch folder; fail if a number moved or a verdict changed
	$(PY) -m fuzzygrain verify $(ARGS)

test: $(READY) ## the tests, with a quick run of every notebook
	$(PY) -m pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: $(READY) ## ruff on code and notebooks, mypy on the source
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy

lab: $(READY) ## open the notebooks in JupyterLab
	$(PY) -m jupyterlab --ServerApp.default_url=/lab/tree/notebooks $(ARGS)

book: $(READY) ## build the book: build/book/index.html
	$(PY) -m sphinx -b html -E -W --keep-going -q -c docs/book -d build/doctrees . build/book
	@echo Open build/book/index.html

slides: $(READY) ## build a deck for each lecture: build/slides/index.html
	$(PY) docs/book/slides.py build/slides
	@echo Open build/slides/index.html

bench: $(READY) ## time the methods beside their peers (downloads the peers and data)
	$(PIP) --quiet -e ".[bench]"
	$(PY) -m benchmarks $(ARGS)

data: $(READY) ## rebuild data/ from its sources (downloads them)
	$(PY) data/rebuild.py $(ARGS)

# Not after $(READY): a new requirement may be at odds with the old lock.
lock: ## pin what pyproject.toml newly asks for; ARGS=--upgrade moves every pin
	$(PY) -m uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 --no-annotate --custom-compile-command "make lock" -o requirements.lock $(ARGS)
