# Keep this equal to requires-python in pyproject.toml.
MIN_PYTHON_VERSION := 3.14

# $(call query_python,COMMAND,EXPRESSION) is the value of EXPRESSION in that interpreter. It is empty
# if the interpreter is missing or older than MIN_PYTHON_VERSION.
query_python = $(shell $1 -c 'import sys; \
	minimum = tuple(map(int, "$(MIN_PYTHON_VERSION)".split("."))); \
	print($2 if sys.version_info >= minimum else "")' 2>/dev/null)
get_python_version = $(call query_python,$1,sys.version_info[:2])
get_python_path = $(call query_python,$1,sys._base_executable)

# The interpreter that creates .venv: PYTHON if it is set, or else the first supported candidate.
# The last two run in /, where pyenv does not require the version in .python-version.
ifdef PYTHON
BASE_PYTHON = $(call get_python_path,$(PYTHON))
else
BASE_PYTHON = $(or \
	$(call get_python_path,python$(shell cat .python-version)), \
	$(call get_python_path,cd / && python3), \
	$(call get_python_path,cd / && python3.15))
endif
MISSING_PYTHON_MESSAGE = $(if $(PYTHON),PYTHON=$(PYTHON) is missing or too old,No supported Python \
	was found). Install Python $(MIN_PYTHON_VERSION) or newer, or name it: \
	make $(MAKECMDGOALS) PYTHON=/path/to/python$(MIN_PYTHON_VERSION)

# Use the activated conda environment if this project is installed in it. Otherwise use .venv.
ifneq ($(and $(CONDA_PREFIX),$(wildcard $(CONDA_PREFIX)/bin/regression-lab)),)
ENV_DIR := $(CONDA_PREFIX)
CORE_STAMP :=
ifeq ($(call get_python_version,$(ENV_DIR)/bin/python),)
$(error The active conda environment needs Python $(MIN_PYTHON_VERSION) or newer. Recreate it: \
	conda deactivate && conda env remove -p $(ENV_DIR) && conda env create -f environment.yml)
endif
else
ENV_DIR := .venv
CORE_STAMP := .venv/.core-installed
# Recreate .venv if its Python is missing or too old, or is not that of `make PYTHON=...`.
VENV_VERSION := $(call get_python_version,.venv/bin/python)
ifeq ($(VENV_VERSION),)
VENV_PREREQUISITE := create-venv
else ifeq ($(origin PYTHON),command line)
ifneq ($(VENV_VERSION),$(call get_python_version,$(PYTHON)))
VENV_PREREQUISITE := create-venv
endif
endif
endif

BIN_DIR := $(ENV_DIR)/bin
DEV_STAMP := $(ENV_DIR)/.dev-installed
SITE_STAMP := $(ENV_DIR)/.site-installed

.PHONY: lab test install lint notebooks grade handout site gradescope bench chromium
.PHONY: site-test browser-test office-test install-test binder-test create-venv

lab: $(CORE_STAMP)
	$(BIN_DIR)/regression-lab start my-labs

test: lint
	$(BIN_DIR)/pytest -q -n auto --maxprocesses 4 --dist loadfile
	$(BIN_DIR)/pytest -q --nbval --nbval-current-env -n auto --maxprocesses 4 --dist loadscope notebooks/solutions

install: $(DEV_STAMP)

lint: $(DEV_STAMP)
	$(BIN_DIR)/ruff check .
	$(BIN_DIR)/ruff format --check .
	$(BIN_DIR)/mypy

notebooks: $(CORE_STAMP)
	$(BIN_DIR)/regression-lab notebooks

grade: OUT ?= grades-$(shell date +%Y%m%d-%H%M%S)
grade: $(CORE_STAMP)
	$(if $(SUBMISSIONS),,$(error SUBMISSIONS must name a notebook, directory or zip: make grade SUBMISSIONS=class.zip))
	$(BIN_DIR)/regression-lab grade "$$SUBMISSIONS" --out "$$OUT" $(OPTIONS)

handout: OUT ?= dist/handout
handout: $(CORE_STAMP)
	$(BIN_DIR)/regression-lab handout "$$OUT"

site: OUT ?= dist/site
site: $(SITE_STAMP)
	$(BIN_DIR)/regression-lab site "$$OUT" --pyodide "$$PYODIDE"

gradescope: OUT ?= dist/gradescope
gradescope: $(CORE_STAMP)
	$(BIN_DIR)/regression-lab gradescope "$$OUT" $(OPTIONS)

# Paths are passed as environment variables, so that neither make nor the shell expands them.
override SUBMISSIONS := $(value SUBMISSIONS)
override PYODIDE := $(value PYODIDE)
ifeq ($(origin OUT),command line)
override OUT := $(value OUT)
endif
export SUBMISSIONS PYODIDE OUT

bench: chromium $(SITE_STAMP)
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 PYTHONPATH=tests \
		$(BIN_DIR)/python -m benchmarks $(ONLY)

browser-test: chromium
	$(BIN_DIR)/pytest -q tests/deployment/test_browser.py

site-test: chromium $(SITE_STAMP)
	$(BIN_DIR)/pytest -q -rsf --tb=short tests/deployment/test_site.py

# Debian packages Chromium; on other systems Playwright downloads its own build.
chromium: $(DEV_STAMP)
	command -v chromium || \
	if grep -qsx ID=debian /etc/os-release && [ "$$(id -u)" = 0 ]; \
	then apt-get update && apt-get install -y chromium; \
	else $(BIN_DIR)/playwright install --with-deps chromium; fi

office-test: SUDO = $(if $(filter 0,$(shell id -u)),,sudo)
office-test: $(DEV_STAMP)
	command -v soffice && /usr/bin/python3 -c "import uno" || { $(SUDO) apt-get update && \
	$(SUDO) apt-get install -y --no-install-recommends libreoffice-calc python3-uno; }
	$(BIN_DIR)/pytest -q tests/deployment/test_libreoffice.py

install-test: $(DEV_STAMP)
	$(BIN_DIR)/pytest -q tests/deployment/test_install.py

binder-test: $(DEV_STAMP)
	$(PIP_INSTALL) jupyter-repo2docker
	$(BIN_DIR)/pytest -q -s tests/deployment/test_binder.py

# uv installs about three times as fast. pip is the fallback, because uv ignores a mirror or proxy
# in pip's configuration.
PIP_INSTALL = $(BIN_DIR)/python -m pip install -q
install_editable = $(PIP_INSTALL) uv && \
	$(BIN_DIR)/uv pip install -q --compile-bytecode -p $(BIN_DIR)/python -e $1 || $(PIP_INSTALL) -e $1

create-venv:
	@test ! -e .venv || echo "Replacing .venv, which was created with another Python."
	"$(or $(BASE_PYTHON),$(error $(MISSING_PYTHON_MESSAGE)))" -m venv --clear .venv

# ensurepip is for an existing .venv that was created without pip, as `uv venv` does.
.venv/.core-installed: pyproject.toml $(VENV_PREREQUISITE)
	@$(BIN_DIR)/python -m pip --version > /dev/null 2>&1 || $(BIN_DIR)/python -m ensurepip
	$(call install_editable,.)
	touch $@

$(DEV_STAMP): pyproject.toml $(CORE_STAMP)
	$(call install_editable,".[dev]")
	touch $@

$(SITE_STAMP): pyproject.toml $(CORE_STAMP)
	$(call install_editable,".[site]")
	touch $@
