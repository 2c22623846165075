PYTHON ?= python3
BIN := .venv/bin
SYNC := $(BIN)/uv sync --frozen --inexact --compile-bytecode --quiet

.PHONY: setup demo docs test test-release check validate fuzz bench protos pipelines tools test-cluster test-image

setup: .venv/.synced

.venv/.synced: pyproject.toml uv.lock
	test -x $(BIN)/uv || { $(PYTHON) -m venv .venv && $(BIN)/pip install --quiet uv; }
	$(SYNC) --python $(BIN)/python
	touch $@

demo: setup
	$(BIN)/oncoweave demo --out out/demo

test: setup
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# Needs chromium and chromedriver on the PATH.
test-release: setup
	$(BIN)/pytest -m release --numprocesses 2 --dist loadfile

# The command reference and the type stub.
docs: setup
	$(BIN)/python scripts/write_command_reference.py > docs/commands.md
	$(BIN)/python scripts/write_type_stub.py > services/oncoweave/__init__.pyi

check: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

validate: setup
	$(BIN)/pytest -m validation --capture no

# `make fuzz ONLY="vcf gtf" EACH=600` gives those readers of tests/fuzz.py ten minutes each.
fuzz: setup
	$(BIN)/uv pip install --quiet --python $(BIN)/python --target .tools/atheris atheris
	PYTHONPATH=.tools/atheris $(BIN)/python -m tests.fuzz $(or $(EACH),20) $(ONLY)

# `make bench ONLY=scoring` runs one file of tests/benchmarks.
bench: setup
	$(SYNC) --group bench
	$(BIN)/python -m tests.benchmarks $(ONLY)

protos: setup
	$(BIN)/python -m grpc_tools.protoc -Iprotos --python_out=services --pyi_out=services protos/oncoweave/api/v1/*.proto

# The WorkflowTemplates, the run file's schema and the chart's list of services.
pipelines: setup
	$(BIN)/python scripts/write_pipelines.py

tools:
	scripts/install_tools.sh

# In namespaces of its own, since the Argo server listens on every interface and outlives SIGTERM.
test-cluster: setup tools
	unshare --net --pid --fork --kill-child --mount-proc --map-root-user sh -c 'ip link set lo up && exec $(BIN)/pytest -m cluster $(ONLY)'

# As root. `make test-image BASE=python:3.11-slim` starts from that image, and not from one made with debootstrap.
test-image: setup
	scripts/test_image.sh $(BASE)
