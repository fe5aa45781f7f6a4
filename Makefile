PYTHON ?= python3
BIN := .venv/bin

.PHONY: run gpu-kit gpu-check test test-oldest lint install

# The preset `frontier`, in about 13 minutes. It takes the arguments of `ued train`: make run ARGS="seed=1 --out runs/1"
run: install
	$(BIN)/ued train $(ARGS)

# Three test processes share two cores, since many tests wait. A second torch thread in each would only spin.
test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder $(ARGS)

# The tests with the oldest versions that pyproject.toml allows. torch stays, since its old builds bring gigabytes of CUDA.
test-oldest: install
	sed -n '/^dependencies/,/^]/s/^ *"\([a-z0-9-]*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml \
		| grep -v -e torch -e nle -e minihack | xargs $(BIN)/pip install --quiet --upgrade --target .venv/oldest
	PYTHONPATH=$(CURDIR)/.venv/oldest NUMBA_CACHE_DIR=$(CURDIR)/.venv/oldest/compiled $(MAKE) test

# The wheels that gpu-check needs on a machine with no network. For another Python there: ARGS="--python 3.13"
gpu-kit: install
	$(BIN)/python experiments/gpu_kit.py pack $(ARGS)

# Everything that needs a GPU, in ten minutes. Without one, the same path at a small size. It asks no registry.
gpu-check: GPU_PYTHON = $(if $(filter file,$(origin PYTHON)),$(or $(wildcard $(BIN)/python),$(PYTHON)),$(PYTHON))
gpu-check:
	$(GPU_PYTHON) experiments/gpu_kit.py unpack
	PYTHONPATH=$(CURDIR):$(CURDIR)/.gpu/site$${PYTHONPATH:+:$$PYTHONPATH} $(GPU_PYTHON) experiments/gpu_check.py $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python experiments/render.py --check

install: .venv/installed

# pip uses one core, so several first unpack the tested versions, and the last lines make up for any that failed.
# torch goes before the rest, so that a CPU build of the tested version is kept where one is on offer.
.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	-grep == constraints.txt | grep -v setuptools | xargs -P 4 -n 21 $(BIN)/pip install --quiet --no-deps
	$(BIN)/pip install --quiet -c constraints.txt torch==2.13.0
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev,examples,ray,gymnax,jaxued,skirmish]"
	touch $@
