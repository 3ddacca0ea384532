# make book          run the experiments that are stale, and render the book
# make test          ruff, mypy and the quick tests
# make test-slow     build the book, and run the tests of builds, kernels and the browser
# make handouts      write the students' archive
# make answers       write the assignments' key for the ids in STUDENTS=file.txt
# make experiments   run the long studies too
# make record        rerun the rows that depend on our methods, and write them to book/results/
# make record-times  the same for the benchmark, which needs an idle computer
# make check         recompute a few trials of each recorded table
# make env-studies   install the peers, Dask and PyTorch too; experiments, record and check do so
# make sync          bring each notebook's .py and .ipynb into step
# make pins          resolve the pinned versions again (needs uv)
# make clean         delete everything that a build wrote, but not the environment
#
# PARAMS=file.yaml   your own parameters: see book/rerunning.md
# TABLES=a,b         record these tables; `ours` by default, or `all`
# KEEP=no            record the peers' and the papers' rows of those tables anew too
# WORKS=a,b          the sections that record-times runs again
# JOBS=n             worker processes; by default one for each core
# SCHEDULER=address  run the trials on a Dask cluster instead
# DOWNLOAD=no        never download a corpus
# PYTHON=python3.12  the interpreter from which .venv is made
# ENV=folder         install into this environment, and not into .venv

PYTHON ?= python3
JOBS ?= -1
DOWNLOAD ?= yes
TABLES := ours
KEEP := yes
WORKS :=

# Shells use the name ENV for other things, so only the command line can set it.
NAMED_ENV := $(if $(filter command,$(origin ENV)),$(ENV))
OWN_CONDA_ENV := $(if $(filter ssl_lib %/ssl_lib,$(CONDA_DEFAULT_ENV)),$(CONDA_PREFIX))
override ENV := $(or $(NAMED_ENV),$(OWN_CONDA_ENV),.venv)
PY := "$(ENV)/bin/python"
# Not its script, which stops working when the clone is moved.
JUPYTER_BOOK := $(PY) -c 'from jupyter_book.cli.main import main; main()'
# A process for each core. A file's tests stay together, and so share their fixtures.
PYTEST := OMP_NUM_THREADS=1 $(PY) -m pytest --numprocesses auto --dist loadfile
export PYTHONPATH := $(CURDIR):$(CURDIR)/book/support
export JUPYTER_PREFER_ENV_PATH := 1
MAKEFLAGS += --no-print-directory --no-builtin-rules

.PHONY: book test test-slow handouts answers experiments record record-times check sync pins clean
.PHONY: interpreter env env-studies plan runs stage recorded
.DELETE_ON_ERROR:

book: plan
	@$(MAKE) -j1 runs
	@$(MAKE) stage
	@$(MAKE) -s -j2 _build/book.done
	@echo "The book is at _build/html/index.html"

test: env
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy
	$(PYTEST) -m "not slow"

test-slow: book
	$(PYTEST) -m slow

handouts: env
	@$(PY) -m book.tools.handouts _build/handouts.zip

answers: env
	$(if $(STUDENTS),,$(error Name a file with an id on each line: make answers STUDENTS=ids.txt))
	@$(PY) -m book.tools.answers "$(STUDENTS)" _build/answers.xlsx

experiments: SCOPE = --tables all
experiments: env-studies plan
	@$(MAKE) -j1 runs

record: SCOPE = --record --tables "$(or $(TABLES),ours)" --keep "$(KEEP)" --works "$(WORKS)"
record: env-studies plan
	@$(MAKE) -j1 recorded
	@$(MAKE) stage
	@$(MAKE) book/chapters/introduction.ipynb
	$(PY) -m book.tools.figure

record-times:
	@rm -f _build/runs/benchmark.csv
	@$(MAKE) record TABLES=benchmark

check: env-studies
	@$(PY) -m book.tools.check

sync: env
	$(PY) -m jupytext --sync notebooks/*/*.py

PIN := uv pip compile --quiet --universal --python-version 3.11 --no-annotate --no-emit-index-url \
	--custom-compile-command "make pins" pyproject.toml
pins:
	$(PIN) --extra book --extra notebooks --extra dev -o requirements.txt
	$(PIN) --all-extras --constraint requirements.txt -o requirements-studies.txt
	@# PyTorch pins its GPU libraries itself, and a build for the CPU needs none of them.
	grep -v -E '^(nvidia-|cuda-|triton)' requirements-studies.txt | grep -v -x -F -f requirements.txt > pins.tmp
	mv pins.tmp requirements-studies.txt

clean:
	rm -rf _build book/chapters

# ---- The environment.

VERSION := -c 'import sys; print("%d.%d" % sys.version_info[:2])'
IS_RECENT := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
# The python of a damaged environment may still start, and would install into the system's.
IS_AT := -c 'import os, sys; sys.exit(not os.path.samefile(sys.prefix, sys.argv[1]))'
fail = { echo "$(1)" >&2; exit 1; }

ifeq ($(ENV),.venv)
REMEDY := Delete .venv, and make will create it again.
else
REMEDY := Name another environment's folder, or leave the choice to make: ENV=.venv
endif

interpreter:
ifeq ($(ENV),.venv)
	@if [ -z "$$(ls -A .venv 2>/dev/null)" ]; then \
		$(PYTHON) $(IS_RECENT) || $(call fail,Python 3.11 or later is needed. Name it: make PYTHON=python3.11); \
		$(PYTHON) -m venv .venv; \
	fi
endif
	@$(PY) $(IS_AT) "$(ENV)" 2>/dev/null || $(call fail,$(ENV) holds no working Python. $(REMEDY))
	@$(PY) $(IS_RECENT) || $(call fail,The Python in $(ENV) is older than 3.11. $(REMEDY))
ifeq ($(origin PYTHON),command line)
	@[ "$$($(PY) $(VERSION))" = "$$($(PYTHON) $(VERSION))" ] \
		|| $(call fail,The Python in $(ENV) is $$($(PY) $(VERSION)) and not $(PYTHON). $(REMEDY))
endif

# The environment keeps a copy of what it was installed from.
INSTALLED_FROM := { pwd; $(PY) $(VERSION); cat requirements.txt pyproject.toml; }
env: interpreter
	@test "$$($(INSTALLED_FROM))" = "$$(cat "$(ENV)/.ssl_lib" 2>/dev/null)" || { set -e; \
		echo "Installing the pinned packages into $(ENV)"; \
		rm -f "$(ENV)/.ssl_lib-studies"; \
		$(PY) -m pip --version >/dev/null 2>&1 || $(PY) -m ensurepip; \
		$(PY) -m pip install --quiet --requirement requirements.txt; \
		$(PY) -m pip install --quiet --no-deps --no-build-isolation --editable .; \
		$(INSTALLED_FROM) > "$(ENV)/.ssl_lib"; }

env-studies: env
	@cmp -s requirements-studies.txt "$(ENV)/.ssl_lib-studies" || { set -e; \
		echo "Installing the peers, Dask and the sentence encoder's packages into $(ENV)"; \
		$(PY) -m pip install --quiet --requirement requirements.txt --requirement requirements-studies.txt; \
		cp requirements-studies.txt "$(ENV)/.ssl_lib-studies"; }

# ---- Experiments. The plan rewrites a stamp only when its parameters or corpus have changed. It
# ---- lists the experiments that are WANTED now and those whose corpus makes them RUNNABLE, and the
# ---- modules and tables that each notebook uses.

plan: env
	@$(PY) -m book.tools.plan --download "$(DOWNLOAD)" $(SCOPE) $(if $(PARAMS),--params "$(PARAMS)")

-include _build/plan.mk

_build/runs/%.csv: notebooks/experiments/%.py _build/stamps/%.json requirements.txt
	@echo "Running the experiment $*"
	@$(PY) -m book.tools.execute $< $(@:.csv=.ipynb) --stamp $(word 2,$^) --table $@ --jobs $(JOBS) \
		--scheduler "$(SCHEDULER)"

runs: $(WANTED:%=_build/runs/%.csv)
	@:

recorded: runs
	cp $(foreach name,$(WANTED),_build/runs/$(name).csv _build/runs/$(name).json) book/results/

stage:
	@$(PY) -m book.tools.stage --wanted $(WANTED) --runnable $(RUNNABLE) --fresh \
		$$(for name in $(RUNNABLE); do $(MAKE) -q _build/runs/$$name.csv && echo $$name; done)

# ---- The book.

CHAPTERS := $(patsubst notebooks/%.py,book/%.ipynb,$(wildcard notebooks/chapters/*.py))

book/chapters/%.ipynb: notebooks/chapters/%.py _build/stamps/corpus.json requirements.txt
	@echo "Running the chapter $*"
	@OMP_NUM_THREADS=1 $(PY) -m book.tools.execute $< $@

_build/book.done: $(CHAPTERS) _config.yml _toc.yml $(wildcard book/*.md book/*.bib book/_static/*) \
		$(wildcard book/tools/*.* notebooks/*/*.py) $(shell find ssl_lib -name '*.py') \
		$(if $(wildcard _build/html/index.html),,MISSING)
	@echo "Rendering"
	@rm -rf $@ _build/html _build/extra
	@$(PY) -m book.tools.slides
	@$(PY) -m book.tools.manual
	@$(JUPYTER_BOOK) build . --all --quiet --warningiserror --keep-going > _build/render.log 2>&1 \
		|| { cat _build/render.log; exit 1; }
	@for page in index $(CHAPTERS:.ipynb=); do test -s _build/html/$$page.html \
		|| { echo "The build wrote no $$page.html"; exit 1; }; done
	@touch $@

.PHONY: MISSING
MISSING:
