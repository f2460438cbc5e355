PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: demo test test-slow lint docs agents actions simulate bench pins

demo: .venv/ready
	@$(BIN)/govbot demo

test: .venv/ready
	$(BIN)/pytest -q -n auto -m "not slow"

test-slow: .venv/ready
	$(BIN)/pytest -q -n auto -m slow

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/ready
	$(BIN)/python -m tests.docs.generate

agents: .tools/agents/ready

actions: .tools/actions/ready

simulate: .venv/ready
	$(BIN)/python -m tests.simulation

# It times govbot as users install it, since an editable install starts more slowly.
bench: .venv/ready .venv-bench/ready .venv-bench/release/ready .venv-bench/bin/ctxlint
	$(PYTHON) -m venv .venv-bench/checkout
	rm -rf build
	.venv-bench/checkout/bin/pip install -q -c requirements.txt ".[postgres]"
	$(BIN)/python -m tests.benchmarks $(ONLY)

# Needs uv. Run it after changing the dependencies in pyproject.toml.
pins:
	uv pip compile -q pyproject.toml --extra postgres --group dev --universal --upgrade \
		--python-version $(shell cat .python-version) --no-header --no-annotate -o requirements.txt

.venv/ready: requirements.txt pyproject.toml .python-version
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install -q -r requirements.txt
	$(BIN)/pip install -q --no-deps -e .
	@touch $@

.venv-bench/ready: tests/benchmarks/peers.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install -q -r $<
	@touch $@

# Release 0.1 is a peer too, with the libraries that it pinned.
.venv-bench/release/ready: .venv-bench/ready
	$(PYTHON) -m venv $(@D)
	git archive --prefix=source/ fa0fcd3 | tar -x -C $(@D)
	$(@D)/bin/pip install -q -c $(@D)/source/requirements.txt $(@D)/source
	@touch $@

.venv-bench/bin/ctxlint: | .venv-bench/ready
	npm install --silent --no-audit --no-fund --global --prefix .venv-bench @yawlabs/ctxlint@0.14.1

.tools/agents/ready: tests/agents/package.json
	micromamba create -q -y -p $(CURDIR)/.tools/agents -c conda-forge nodejs=26.10.0
	cp $< .tools/agents/
	PATH="$(CURDIR)/.tools/agents/bin:$$PATH" npm install --silent --no-audit --no-fund --prefix .tools/agents
	@touch $@

# Workflows are tested with no network, so they install govbot's dependencies from these wheels.
.tools/actions/ready: .venv/ready
	micromamba create -q -y -p $(CURDIR)/.tools/actions -c conda-forge act=0.2.87 pipx=1.10.1 zizmor=1.23.1
	$(BIN)/pip wheel -q --wheel-dir .tools/actions/wheels -r requirements.txt pip setuptools
	@touch $@
