PYTHON ?= python3
BIN := .venv/bin
LOWEST ?= .venv-lowest
PIP_FLAGS ?=
PYTEST := pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
# The front ends, the jobs that span packages or need a whole scene, and whatever imports torch or kloppy.
NOT_QUICK := answering cli cluster commentary compatibility conditioning datasets editor finetune gpu_check \
	judge_training matches mending notebook questions recordings simulate/wan sweeps talk training workflows

.PHONY: demo test thorough quick lowest lint docs

demo: .venv/installed
	$(BIN)/counterplay demo -o demo

test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/$(PYTEST) -m "not thorough"

thorough: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/$(PYTEST) -m thorough

quick: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/$(PYTEST) -m "not slow and not tracked" $(addprefix --ignore tests/,$(NOT_QUICK))

lowest: $(LOWEST)/installed
	OMP_NUM_THREADS=1 $(LOWEST)/bin/$(PYTEST) $(or $(TESTS),-m "not slow")

lint: .venv/installed-dev node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

docs: .venv/installed-dev
	$(BIN)/mkdocs build --strict

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

# The pip that comes with Python 3.11 takes much longer to unpack torch.
$(BIN)/pip:
	$(PYTHON) -m venv --upgrade-deps .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet $(PIP_FLAGS) --editable ".[all,decord,dev,notebook,postgres,ray,yolo]"
	touch $@ .venv/installed

$(LOWEST)/bin/pip:
	$(PYTHON) -m venv $(LOWEST)

$(LOWEST)/installed: pyproject.toml .ci/floors.py | $(LOWEST)/bin/pip
	$(LOWEST)/bin/python .ci/floors.py > $(LOWEST)/floors.txt
	$(LOWEST)/bin/pip install --quiet --requirement $(LOWEST)/floors.txt --editable ".[all,dev]"
	touch $@
