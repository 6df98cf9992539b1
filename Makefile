# gensim has no wheel for Python 3.14.
SUITABLE := -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))'
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11 python; do \
	$$python $(SUITABLE) 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin
# For results, starter and benchmarks: your copy of Memento10k, and the authors' predictions for it.
MEMENTO ?= $(error Set MEMENTO to your Memento10k folder)
PREDICTIONS ?= $(error Set PREDICTIONS to the folder of the authors' Memento10k predictions)
PHOTOGRAPHS ?= $(error Set PHOTOGRAPHS to the folder that holds memcat, lnsim, things and scenes)
CLIPS ?= $(error Set CLIPS to a folder of short clips)
CACHE ?= cache

.PHONY: run test test-quick lint install install-all english senses scene-classifier picture-model results starter pictures cuts noise advice parts benchmarks environment

run: install
	$(BIN)/memlens serve

# The tests start many processes. On Linux, huge pages spare each of them most of its page faults.
test test-quick: export GLIBC_TUNABLES = glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864

# In file order the slow browser tests start first. They often wait, so three processes fill two cores.
test: install-all
	$(BIN)/python -m compileall -q core dashboard memlens precompute
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

test-quick: install-all
	$(BIN)/pytest --numprocesses 2 --ignore tests/browser -m "not slow"

lint: install-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: environment
	@$(MAKE) --silent .venv/.base

install-all: environment
	@$(MAKE) --silent .venv/.all

english: install-all
	$(BIN)/python -m tools.make_english "$(CACHE)"
	$(BIN)/python -m tools.make_word_classes

senses: install-all
	$(BIN)/python -m tools.make_senses "$(CACHE)"

scene-classifier: install-all
	$(BIN)/python -m tools.make_scene_classifier "$(CACHE)"

picture-model: install-all
	$(BIN)/python -m tools.make_pictures "$(PHOTOGRAPHS)/memcat" "$(PHOTOGRAPHS)/lnsim" "$(CACHE)"

noise: install-all
	$(BIN)/python -m benchmarks.noise "$(CACHE)"
	$(BIN)/python -m benchmarks.panels

advice: install-all
	$(BIN)/python -m benchmarks.advice "$(CACHE)"
	$(BIN)/python -m benchmarks.contradictions "$(CACHE)"

parts: install-all
	$(BIN)/python -m benchmarks.ablation "$(CACHE)"

results: install-all
	$(BIN)/python -m benchmarks.result_tables "$(MEMENTO)" "$(PREDICTIONS)" "$(CACHE)" $(if $(GLOVE),--glove "$(GLOVE)")

starter: results
	$(BIN)/python -m tools.make_starter "$(CACHE)"

pictures: install-all
	$(BIN)/python -m benchmarks.picture_results "$(PHOTOGRAPHS)" "$(CLIPS)" "$(CACHE)"

cuts: install-all
	$(BIN)/pip install --quiet -c requirements.txt -e ".[benchmark]"
	$(BIN)/python -m benchmarks.cuts "$(CLIPS)"
	$(BIN)/python -m benchmarks.edits "$(CLIPS)" "$(CACHE)"

benchmarks: install-all
	$(BIN)/pip install --quiet -c requirements.txt -e ".[benchmark]"
	$(BIN)/python -m benchmarks "$(MEMENTO)" "$(CACHE)"
	$(BIN)/python -m benchmarks.interfaces

# A .venv of another Python is made again, but only once a suitable one is found.
environment:
	@$(BIN)/python $(SUITABLE) 2>/dev/null && test -x $(BIN)/pip || { \
		"$(PYTHON)" $(SUITABLE) 2>/dev/null || { \
			echo "memlens needs Python 3.11, 3.12 or 3.13. Install one, or name it: make PYTHON=PATH" >&2; \
			exit 2; }; \
		"$(PYTHON)" -m venv --clear .venv; }

.venv/.base: pyproject.toml requirements.txt
	$(BIN)/pip install -c requirements.txt -e .
	touch $@

.venv/.all: pyproject.toml requirements.txt
	$(BIN)/pip install -r requirements.txt -e .
	touch $@ .venv/.base
