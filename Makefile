PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate

# The tests start many processes, and each would otherwise compile every library again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test test-real load lint format generate check-generated pins released

install: $(VENV)/.dev

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements/dev.txt uv

$(VENV)/.dev: pyproject.toml requirements/dev.txt | $(BIN)/uv
	$(INSTALL) --requirement requirements/dev.txt --editable .
	@touch $@

$(VENV)/.real: requirements/real.txt requirements/deploy.txt requirements/kerberos.txt $(VENV)/.dev
	$(INSTALL) --requirement requirements/real.txt --requirement requirements/deploy.txt
	@# gssapi is built against the Kerberos headers. Without them, its tests skip.
	! command -v krb5-config >/dev/null || $(INSTALL) --requirement requirements/kerberos.txt
	@touch $@

demo: install
	@$(BIN)/python -m examples.demo

test: install
	$(BIN)/pytest -q -n 3 --dist loadfile -m "not real"

# These come from PATH or, where micromamba is at hand, from conda-forge. Without one, its tests skip.
PROGRAMS := $(addprefix $(VENV)/.,consul docker-compose kustomize opa)
$(PROGRAMS): $(VENV)/.%: | $(BIN)/uv
	@command -v $* >/dev/null || ! command -v micromamba >/dev/null || test -x $(VENV)/$*/bin/$* || \
		micromamba create --yes --quiet --prefix "$(CURDIR)/$(VENV)/$*" --channel conda-forge $*
	@test ! -d $(VENV)/$* || touch $@

# Without its dependencies, which are a second Java.
$(VENV)/.trino: | $(BIN)/uv
	@! command -v micromamba >/dev/null || test -d $(VENV)/trino-server/opt/trino-server || \
		micromamba create --yes --quiet --prefix "$(CURDIR)/$(VENV)/trino-server" --channel conda-forge \
			--no-deps trino-server=434
	@touch $@

# Its makers publish the program on npm, in a package for each platform.
$(VENV)/.cerbos: | $(BIN)/uv
	@command -v cerbos >/dev/null || ! command -v npm >/dev/null || \
		npm install --silent --no-audit --no-fund --ignore-scripts --prefix $(VENV)/cerbos \
			"@cerbos/cerbos-$$(node -p 'process.platform + "-" + process.arch')@0.55"
	@test ! -d $(VENV)/cerbos || touch $@

# In an environment of its own, since it pins an older protobuf.
$(VENV)/.dbt: requirements/dbt.txt | $(BIN)/uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(VENV)/dbt
	$(BIN)/uv pip install --quiet --python $(VENV)/dbt/bin/python --requirement requirements/dbt.txt
	@touch $@

test-real: $(VENV)/.real $(PROGRAMS) $(VENV)/.trino $(VENV)/.cerbos $(VENV)/.dbt
	$(BIN)/pytest -q -n 3 --dist loadgroup -m real

# `make load ARGS="steady --rounds 3"` passes options on.
load: $(VENV)/.real $(VENV)/.opa $(VENV)/.cerbos
	$(BIN)/python -m load_tests $(ARGS)

lint: install check-generated
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint
	$(BIN)/buf breaking --against proto/released.binpb

# `make released COMMIT=v1.2.0` names the last release and keeps its API, so that lint needs no git history.
released: install
	@test -n "$(COMMIT)" || { echo "name the release: make released COMMIT=..."; exit 1; }
	@out=$$(mktemp -d) && trap 'rm -rf "$$out"' EXIT && \
		git rev-parse --verify "$(COMMIT)^{commit}" >"$$out/released.txt" && \
		git archive "$(COMMIT)" buf.yaml proto | tar -x -C "$$out" && \
		$(BIN)/buf build "$$out" --exclude-source-info --output "$$out/released.binpb" && \
		mv "$$out/released.txt" "$$out/released.binpb" proto/

format: install
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format --quiet .

OUT ?= .
generate: install
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python -m grpc_tools.protoc -I proto \
		--python_out=$(OUT) --grpc_python_out=$(OUT) --mypy_out=quiet:$(OUT) --mypy_grpc_out=quiet:$(OUT) \
		proto/metagate/v1/*.proto
	$(BIN)/python -m reference_pages $(OUT)

check-generated: install
	@out=$$(mktemp -d) && trap 'rm -rf "$$out"' EXIT && $(MAKE) --silent generate OUT="$$out" && \
		diff -r -x __init__.py -x __pycache__ "$$out/metagate/v1" metagate/v1 && \
		diff -r "$$out/docs/reference" docs/reference || \
		{ echo "metagate/v1 or docs/reference is out of date: run 'make generate'"; exit 1; }

pins: | $(BIN)/uv
	$(COMPILE) --all-extras --no-emit-package gssapi pyproject.toml requirements/dev.in -o requirements/dev.txt
	$(COMPILE) --constraint requirements/dev.txt requirements/real.in -o requirements/real.txt
	$(COMPILE) --constraint requirements/dev.txt requirements/deploy.in -o requirements/deploy.txt
	$(COMPILE) requirements/dbt.in -o requirements/dbt.txt
	echo gssapi | $(COMPILE) --constraint requirements/dev.txt - -o requirements/kerberos.txt
