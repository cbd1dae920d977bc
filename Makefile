# Needs only Python 3.11 or later. uv is fetched into .uv/ if it is not on the path.
PYTHON ?= python3
UV := $(shell command -v uv || echo .uv/bin/uv)
RUN := $(UV) run --locked
# The floor in pyproject.toml.
OLDEST_PANDAS := $(shell sed -n 's/.*"pandas>=\([0-9.]*\)".*/\1/p' pyproject.toml)
# Later versions send a command that Firefox 153, the ESR, does not know.
FIREFOX_PLAYWRIGHT := 1.64.0
# The slow chapters get a job each, so that both cores stay busy to the end.
SLOW := $(wildcard chapters/1[2457-9]_*.py chapters/2*.py)
CHAPTERS := test-quick-chapters $(SLOW:chapters/%.py=test-chapter-%)

.PHONY: book lab test test-quick-chapters test-code test-chromium test-firefox test-colab test-constants \
	test-oldest-pandas lint bench

book: | $(UV)
	$(RUN) course build

lab: | $(UV)
	$(RUN) course lab $(ARGS)

# pytest runs every chapter and keeps the runs, so the build after it repeats none.
test: lint
	OMP_NUM_THREADS=1 $(MAKE) -j2 test-code $(CHAPTERS) test-oldest-pandas
	$(RUN) course build --slides
	$(MAKE) -j2 test-chromium test-firefox

test-chapter-%: | $(UV)
	$(RUN) pytest -q chapters/$*.py

test-quick-chapters: | $(UV)
	$(RUN) pytest -q chapters $(SLOW:%=--ignore=%)

test-code: | $(UV)
	$(RUN) pytest -q lib tests --ignore tests/browser --ignore tests/constants

# These two test the last build.
test-chromium: | $(UV)
	$(RUN) pytest -q tests/browser $(ARGS)

test-firefox: | $(UV)
	$(RUN) --with playwright==$(FIREFOX_PLAYWRIGHT) python -m pytest -q tests/browser \
		--engine=firefox --ignore tests/browser/test_lab.py \
		--ignore tests/browser/test_pdf.py $(ARGS)

# Installs 2 GB of packages at Colab's versions, so `make test` leaves it out.
test-colab: | $(UV)
	$(RUN) pytest -q tests/colab/check_colab.py -k "newest and (install or 01_)" $(ARGS)

# Runs every chapter again with other constants, so `make test` leaves it out.
test-constants: | $(UV)
	$(RUN) pytest tests/constants $(ARGS)

# The tests that lean on pandas most, less the networks, workers and simulations.
# uv lays the old pandas over the environment, which does not change.
test-oldest-pandas: | $(UV)
	$(RUN) --with pandas==$(OLDEST_PANDAS) python -m pytest -q \
		--expect-pandas=$(OLDEST_PANDAS) -W error::FutureWarning \
		lib tests/data tests/evaluation tests/study \
		$(filter-out tests/test_conformance.py,$(wildcard tests/test_*.py)) \
		--ignore lib/networks \
		-k "not (two_processes or dask_cluster or false_alarms or a_true_skill)"

lint: | $(UV)
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy

bench: $(if $(wildcard benchmarks/$(NAME).txt),.bench/$(NAME)/installed) | $(UV)
	$(RUN) python benchmarks/$(NAME).py $(ARGS)

# What one benchmark alone needs stays out of uv.lock, in an environment of its own.
.bench/%/installed: benchmarks/%.txt
	$(PYTHON) -m venv .bench/$*
	.bench/$*/bin/python -m pip install --quiet $(PIP_OPTIONS) -r $<
	touch $@

.bench/accuracy/installed: PIP_OPTIONS = --no-deps # only their data is read

.uv/bin/uv:
	$(PYTHON) -m venv .uv
	.uv/bin/python -m pip install --quiet "uv>=0.9"
