# Each target installs the packages that it needs, or names them where it may not. Developed and tested on Debian 12.

# The system's Python, since that is the one that sees the distribution's packages.
PYTHON ?= /usr/bin/python3
CMAKE_FLAGS ?=
PYTEST_FLAGS ?=
# The integration tests mostly wait, so more of them than there are cores can run at once.
TEST_WORKERS ?= 4
FUZZ_SECONDS ?= 600
WORKLOADS ?=
# Where the files of a release will be published. Its Krew manifest says so.
RELEASE_URL ?= https://example.com/jobflow
CORES := $(shell nproc)

INSTALL := test/install-packages.sh
RUN_PYTHON := PYTHONPATH=test $(PYTHON) -B -m
PYTEST := $(RUN_PYTHON) pytest --numprocesses=$(TEST_WORKERS) $(PYTEST_FLAGS)
# The integration tests that reach what the simulation and the unit tests do not: sockets, signals and real replies.
SANITIZED_TESTS ?= $(addprefix test/integration/,operating control/test_history.py flows/test_probes.py \
  flows/test_described_kinds.py files/test_config_maps.py plugin/test_plugin.py plugin/test_plugin_artifacts.py \
  plugin/test_plugin_history.py plugin/test_plugin_logs.py plugin/test_plugin_trees.py ui/test_server.py)
CPP_FILES = $(shell find lib operator test -name node_modules -prune -o -name '*.[ch]pp' -print)

.NOTPARALLEL:
.PHONY: build help image release demo cluster test test-unit test-mutants test-sanitized test-node benchmark soak fuzz
.PHONY: lint lint-scripts lint-page lint-cpp format docs control-plane tools bucket clean

build: ## Build the operator, its helper and the kubectl plugin into build/bin
	@$(INSTALL) build page
	cmake --preset release --log-level=WARNING -DJOBFLOW_TESTS=OFF $(CMAKE_FLAGS)
	cmake --build --preset release --parallel $(CORES)

help: ## List the targets
	@awk -F':.*## ' '/^[a-z-]+:.*## / {printf "%-15s %s\n", $$1, $$2}' Makefile

image: ## Build the operator's container image as build/jobflow-operator.tar, without Docker
	@$(INSTALL) build image
	cmake --preset release --log-level=WARNING $(CMAKE_FLAGS) -DJOBFLOW_TESTS=OFF
	cmake --build --preset release --parallel $(CORES) --target operator jobflow-helper
	@.ci/build-image.sh build/bin/operator build/jobflow-operator.tar

release: build control-plane tools ## Make the image, chart, install files, plugin archive and package in build/release
	@$(INSTALL) image release
	rm -rf build/release
	PATH="$(CURDIR)/build/tools/bin:$(CURDIR)/build/control-plane/bin:$$PATH" .ci/release.sh build build/release $(RELEASE_URL)

# These two go on without a sandbox, and say so.
demo: build control-plane ## Run an example on a private control plane, and edit it while it runs
	@$(INSTALL) sandbox || true
	@$(RUN_PYTHON) cluster.demo

cluster: build control-plane ## Keep that control plane up until Ctrl-C, to try things by hand
	@$(INSTALL) sandbox || true
	@$(RUN_PYTHON) cluster.local_cluster

test: test-unit control-plane tools bucket ## Run the unit tests and the simulation, then the integration tests
	@$(INSTALL) sandbox image browser release
	$(PYTEST) test/integration

test-unit: ## Run only the unit tests and the simulation, which need no control plane
	@$(INSTALL) build page test
	cmake --preset release --log-level=WARNING -DJOBFLOW_TESTS=ON $(CMAKE_FLAGS)
	cmake --build --preset release --parallel $(CORES)
	ctest --test-dir build --output-on-failure --parallel $(CORES)

test-mutants: ## Check that the simulation catches each of some deliberate faults
	@$(INSTALL) build test
	cmake --preset release --log-level=WARNING -DJOBFLOW_TESTS=ON $(CMAKE_FLAGS)
	cmake --build --preset release --parallel $(CORES) --target simulate
	$(PYTHON) -B test/simulation/mutants.py

test-sanitized: control-plane bucket ## Run the unit tests, the simulation and SANITIZED_TESTS under the sanitizers
	@$(INSTALL) build page sandbox test browser sanitize
	cmake --preset sanitize --log-level=WARNING -DJOBFLOW_TESTS=ON $(CMAKE_FLAGS)
	cmake --build --preset sanitize --parallel $(CORES)
	ctest --test-dir build/sanitize --output-on-failure --parallel $(CORES)
	JOBFLOW_BIN=build/sanitize/bin $(PYTEST) -m 'not release_only' $(SANITIZED_TESTS)

test-node: build tools bucket ## Run the shipped Deployment and real containers on a kubelet in a virtual machine
	@$(INSTALL) cluster image node test
	@$(RUN_PYTHON) cluster.binaries kubelet kube-proxy
	@test/node/vm/build-disk.sh build/node
	$(RUN_PYTHON) pytest test/node --verbose --durations=5 $(PYTEST_FLAGS)

benchmark: control-plane bucket ## Time the planner, then measure the operator on WORKLOADS such as "wide=5000 hold"
	@$(INSTALL) build page test browser
	cmake --preset release --log-level=WARNING -DJOBFLOW_TESTS=ON $(CMAKE_FLAGS)
	cmake --build --preset release --parallel $(CORES) --target operator jobflow-helper kubectl-jobflow \
	  benchmark_planner benchmark_turns
	build/bin/benchmark_planner
	build/bin/benchmark_turns
	$(RUN_PYTHON) benchmark.workloads $(WORKLOADS)

soak: build control-plane ## Check that memory stays flat while 20,000 flows come and go
	@$(INSTALL) test
	$(RUN_PYTHON) pytest --capture=no test/integration/soak.py

fuzz: ## Fuzz the decoders of JobFlows, AdmissionReviews, references and schedules, each for FUZZ_SECONDS
	@$(INSTALL) build fuzz
	cmake --preset fuzz --log-level=WARNING $(CMAKE_FLAGS)
	cmake --build --preset fuzz --parallel $(CORES)
	for target in flow review reference cron; do \
	  mkdir -p build/fuzz/corpus/$$target && \
	  build/fuzz/bin/fuzz_$$target -max_total_time=$(FUZZ_SECONDS) -max_len=16384 -timeout=10 \
	    -artifact_prefix=build/fuzz/ build/fuzz/corpus/$$target test/fuzz/seeds/$$target || exit; \
	done

lint: lint-scripts lint-page lint-cpp ## Check the format and run the linters

lint-scripts:
	@$(INSTALL) cluster test lint
	$(RUN_PYTHON) flake8 test .ci
	$(RUN_PYTHON) mypy --config-file=test/mypy.ini test/benchmark test/cluster test/integration test/node test/simulation .ci/*.py
	$(RUN_PYTHON) yamllint --strict manifests test
	shellcheck .ci/run .ci/*.sh lib/page/*.sh test/*.sh test/node/vm/*.sh test/node/vm/guest/*.sh

lint-page:
	@$(INSTALL) page
	cd lib/page && { test -d node_modules || npm ci; } && npm run lint

lint-cpp:
	@$(INSTALL) build test lint
	@clang-format-16 --dry-run --Werror $(CPP_FILES)
	cmake --preset lint --log-level=WARNING -DJOBFLOW_TESTS=ON $(CMAKE_FLAGS)
	cmake --build --preset lint
	run-clang-tidy-22 -p build/lint -j $(CORES) -quiet '(\.cpp|_cxx\.cxx)$$'

format: ## Format the C++ code and the page
	@$(INSTALL) lint
	@clang-format-16 -i $(CPP_FILES)
	@cd lib/page && npm run --silent format

docs: build ## Write the pages of the manual that come from the CRDs, the programs' help and the examples
	@$(INSTALL) cluster test
	$(PYTHON) -B .ci/generate_docs.py build/bin

control-plane: ## Install etcd and Kubernetes into build/, unless KUBEBUILDER_ASSETS or PATH has them
	@$(INSTALL) cluster
	@$(RUN_PYTHON) cluster.binaries

tools: ## Install Helm and promtool into build/, unless PATH has them
	@$(RUN_PYTHON) cluster.binaries tools

bucket: ## Install rclone and the S3 server SeaweedFS into build/, unless PATH has them
	@$(RUN_PYTHON) cluster.binaries bucket

clean: ## Remove build/
	rm -rf build
