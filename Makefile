# Needs Go 1.27, GCC 13 and Python 3.12, or later ones. Everything else is installed into .venv.

PYTHON ?= python3
VENV ?= .venv
CUDA ?= $(shell nvidia-smi 2>/dev/null | grep -q 'CUDA Version: 12' && echo 12 || echo 13)
GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0

BIN := $(abspath $(VENV))/bin
export PYTHONPATH := $(CURDIR)/python
export CGO_ENABLED := 1
# The linter's cache holds absolute paths, so one shared with another clone reports on that clone's files.
export GOLANGCI_LINT_CACHE := $(CURDIR)/build/lint-cache

# The Go tests find the CUDA libraries of the Python wheels through the loader's path.
WHEEL_LIBRARIES = $(shell printf '%s:' $(abspath $(VENV))/lib/python*/site-packages/nvidia/*/lib)

.PHONY: demo test bench sweep lint wheel library generate check-generated docs

demo: library $(VENV)/installed
	$(BIN)/python examples/demo.py build/demo.png

test: library $(VENV)/installed
	LD_LIBRARY_PATH=$(WHEEL_LIBRARIES)$(LD_LIBRARY_PATH) GOFILTERS_REQUIRE_NVRTC=1 go test ./...
	go test -race -short ./gofilters/stream ./gofilters/cpu/... ./internal/...
	GOFILTERS_FORBID_SKIPS=1 $(BIN)/python -m pytest -q -n auto --maxprocesses 8

bench: library $(VENV)/installed
	$(BIN)/python benchmarks/run.py $(ARGS)

sweep: library $(VENV)/installed
	$(BIN)/python benchmarks/random_benchmark.py $(ARGS)

lint: $(VENV)/installed $(BIN)/golangci-lint
	test -z "$$(gofmt -l $$(git ls-files '*.go') | tee /dev/stderr)"
	$(BIN)/golangci-lint run --allow-parallel-runners
	cd gofilters/cpu/internal/simd/gen && $(BIN)/golangci-lint run --allow-parallel-runners
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

wheel: $(VENV)/installed
	rm -rf build/wheel dist
	$(BIN)/python -m build --outdir build/wheel
	PATH=$(BIN):$$PATH auditwheel repair --wheel-dir dist build/wheel/*.whl
	cp build/wheel/*.tar.gz dist/

# With the default alignment of 32 bytes, unrelated changes move loops across cache lines, which costs up to 30%.
library:
	go build -buildmode=c-shared -trimpath -ldflags='-s -w -funcalign=64' -o python/gofilters/libgofilters.so ./pybind

generate:
	go generate ./...

# Fails if a generated file differs from the index, is missing from it, or is no longer written.
GENERATED := '*_gen.go' '*_gen_*.go' '*_gen_*.s'
check-generated:
	mkdir -p build && touch build/before-generate
	$(MAKE) generate
	test -z "$$(git ls-files --modified --others -- $(GENERATED) | tee /dev/stderr)"
	test -z "$$(find $$(git ls-files -- $(GENERATED)) ! -newer build/before-generate | tee /dev/stderr)"

docs: $(VENV)/installed
	$(BIN)/python -m sphinx --quiet --fail-on-warning --fresh-env --doctree-dir build/doctrees docs build/docs

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --upgrade pip
	$(BIN)/python -m pip install --quiet --editable '.[test,plot,dask,cuda$(CUDA)]' --group development
	touch $@

$(BIN)/golangci-lint: | $(VENV)/installed
	GOBIN=$(BIN) go install $(GOLANGCI_LINT)
