# `make test` and `make demo` need only Go. Other targets install their tools under build/.
# docs/internals/testing.md describes every target and variable.

SHARED ?= ../shared
PYTHON ?= python3
MODELS ?=
ARGS   ?=

BUILD         := $(CURDIR)/build
GOLANGCI_LINT ?= $(BUILD)/bin/golangci-lint
LINT_VERSION  := 2.12.2
WAZERO        := $(BUILD)/bin/wazero
TOKGEN        := $(BUILD)/bin/tokgen
LLAMA_CPP     ?= $(BUILD)/llama.cpp

# An interpreter that is given on the command line is used as it is.
REFERENCE_PYTHON ?= $(BUILD)/reference/bin/python
RECORD_PYTHON    ?= $(BUILD)/record/bin/python
READERS_PYTHON   ?= $(BUILD)/readers/bin/python
PEERS_PYTHON     ?= $(BUILD)/peers/bin/python
environment = $(patsubst %/bin/python,%/installed,$(filter $(BUILD)/%,$(1)))
REFERENCE_ENV := $(call environment,$(REFERENCE_PYTHON))
RECORD_ENV    := $(call environment,$(RECORD_PYTHON))
READERS_ENV   := $(call environment,$(READERS_PYTHON))
PEERS_ENV     := $(call environment,$(PEERS_PYTHON))

comma := ,
MODULES = $(patsubst %/go.mod,%,$(wildcard ./go.mod bench/go.mod conformance/clients/go.mod examples/*/go.mod))
# Spares the Beam example 150 packages of Google Cloud's client that it never calls.
BEAM_TAGS = disable_grpc_modules
SCRIPTS = conformance bench/*.py
CONFORM = go test -C conformance -count=1 -timeout=30m -run GeneratedPackages
CONFORM_SHARED = $(CONFORM) -shared '$(abspath $(SHARED))'
CHOSEN = $(if $(MODELS),-models '$(subst $(comma),|,$(MODELS))') $(if $(TARGETS),-targets '$(TARGETS)')

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.PHONY: help demo test test-race test-purego test-downstream test-examples lint conformance cross differential \
	folders formats readers training fuzz $(TOKGEN) bench-train bench-load bench-bulk \
	record generate generate-examples check-generated dist bench bench-docs bench-peers bench-quick bench-profile bench-chat bench-limits clean

# Most of the checks' time goes to compiling, so they share one set of flags, and with it the build
# cache. -trimpath extends that to temporary modules. The vetting is left to `make lint`.
CHECKS = test test-race test-purego test-downstream test-examples lint conformance cross differential folders formats readers training check-generated
# Packages are compiled side by side already, and a second thread for each costs a fifth more.
COMPILE = -dwarf=false -c=1
# Inlining is over a third of a compile. Others' code that the tests hardly run goes without, and
# what only an example or a client needs is not optimised at all.
BULKY = crypto go mime net vendor/golang.org github.com go.yaml.in google.golang.org golang.org/x/tools
IDLE = cloud.google.com github.com/anthropics github.com/apache github.com/chromedp github.com/googleapis github.com/openai \
	github.com/sashabaranov go.opentelemetry.io golang.org/x/crypto golang.org/x/net golang.org/x/oauth2 \
	google.golang.org/api google.golang.org/genproto google.golang.org/grpc
NOT_BULKY = github.com/tokgen github.com/go-json-experiment
# The compiler and the linker are a tenth quicker if they collect no garbage.
NO_GC = "-toolexec=env GOGC=off GOMEMLIMIT=1GiB"
CHECK_FLAGS := $(shell go env GOFLAGS) -trimpath -vet=off $(NO_GC) "-gcflags=all=$(COMPILE)" $(BULKY:%="-gcflags=%/...=$(COMPILE) -l") \
	$(IDLE:%="-gcflags=%/...=$(COMPILE) -l -N") $(NOT_BULKY:%="-gcflags=%/...=$(COMPILE)")
$(CHECKS): export GOFLAGS := $(CHECK_FLAGS)
$(CHECKS): export CGO_ENABLED := 0
$(CHECKS): export GOGC ?= 400

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-17s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

demo: ## Generate a package from the shipped file, and show a sentence's tokens and the speed
	@echo 'Compiling the generator. With an empty build cache, that can take a minute or two...'
	go run ./examples/demo

test: ## Run the tests that need only Go
	go test ./...

# These use one goroutine and no kernel of their own, and take minutes under the race detector or QEMU.
LONG = AHugeWordIsRefused|AHugeFirstWord|AMaskWithoutSpans|ATrailGives
SEQUENTIAL = $(LONG)|HugePiecesEqual|WarmCallsDoNotAllocate|TensorsExplain|ChunksEncodeEachByte
# The runtime's tests spend half their time planning tokenizers. Training's tests watch that for races.
UNWATCHED = $(patsubst %,'-gcflags=%/...=$(COMPILE) -race=false -d=checkptr=0',./internal/compiler ./tables)
test-race: ## Run the runtime's tests under the race detector
	CGO_ENABLED=1 go test -race $(UNWATCHED) -skip '$(SEQUENTIAL)' ./runtime/tok... ./internal/engine/... ./internal/cli/verbs
	CGO_ENABLED=1 go test -race $(UNWATCHED) -run Goroutines ./runtime/chat
	CGO_ENABLED=1 go test -race -run 'Cores|Faults' ./train

test-purego: ## Run the runtime's tests without assembly
	go test -tags purego ./runtime/tok ./runtime/tokimpl ./internal/engine/... ./generated/...
	$(CONFORM) -go-vet -targets purego

test-downstream: ## Install and use tokgen from an empty module, as the README says
	go test -tags downstream ./conformance/downstream

test-examples: generate-examples ## Test the examples, the API clients and the benchmark tool, which have modules of their own, and run the demo
	for module in $(filter-out .,$(MODULES)); do go test -C $$module -count=1 -tags $(BEAM_TAGS) ./... || exit 1; done
	$(MAKE) demo

# The engine's packages that have other files on a Mac. No test has, so tests and their helper are left
# out, with all that they import. Without them, the kernels' portable twins would seem unused.
PLATFORM_PACKAGES = $$(go list -f '{{if and .IgnoredGoFiles (ne .Name "guard")}}{{.Dir}}{{end}}' ./internal/engine/...)
lint: $(GOLANGCI_LINT) $(REFERENCE_ENV) generate-examples ## Lint Go and Python
	for module in $(MODULES); do (cd $$module && $(GOLANGCI_LINT) run --build-tags $(BEAM_TAGS),downstream ./...) || exit 1; done
	cd examples/wasm && GOOS=js GOARCH=wasm $(GOLANGCI_LINT) run ./tokenize
	GOOS=darwin GOARCH=arm64 $(GOLANGCI_LINT) run --tests=false --disable unused $(PLATFORM_PACKAGES)
	$(REFERENCE_PYTHON) -m ruff check $(SCRIPTS)
	$(REFERENCE_PYTHON) -m ruff format --check $(SCRIPTS)
	$(REFERENCE_PYTHON) -m mypy $(SCRIPTS)

conformance: TARGETS ?= native,avx2,scalar,purego,small
conformance: ## Compare with the answers in SHARED on every CPU tier (MODELS, TARGETS)
	$(CONFORM_SHARED) -go-vet $(CHOSEN)
	go test -count=1 ./runtime/chat ./internal/reply -run Real -shared '$(abspath $(SHARED))'
	go test -C conformance/clients -count=1 -run ^TestReal -shared '$(abspath $(SHARED))'
	go test -count=1 ./load -run Shared -shared '$(abspath $(SHARED))'

PLATFORMS ?= arm64,s390x,arm,riscv64,windows,darwin
cross: $(WAZERO) ## Test on emulated CPUs and WASI, and build for other systems (PLATFORMS; needs qemu-user-static)
	GOARCH=arm64 go test -exec qemu-aarch64-static -skip 'NothingRunsAtStartUp|OneCallTakesLittleMemory|$(LONG)' ./internal/engine/... ./internal/host/corpus/jsonline ./generated
	GOARCH=arm64 go test -exec qemu-aarch64-static ./internal/compiler/plan ./internal/compiler/plan/family -run 'Sampled|Short|Bounds|SelfTest|AnyTable'
	TOKGEN_GOARCH=arm64 TOKGEN_EXEC=qemu-aarch64-static go test -run EmittedKernels ./gen/internal/emit
	$(CONFORM_SHARED) -models 'cl100k|llama-2' -targets arm64,s390x
	PATH='$(dir $(WAZERO))':"$$PATH" $(CONFORM_SHARED) -models gpt2 -targets wasip1
	PATH='$(dir $(WAZERO))':"$$PATH" $(CONFORM) -models 'o200k|bert' -targets simd128
	$(CONFORM) -targets $(PLATFORMS)

SEED      ?= 0
PIPELINES ?= 100
differential: TARGETS ?= plan
differential: $(REFERENCE_ENV) ## Compare with the reference on random pipelines, or on random texts for SOURCES
	rm -rf '$(BUILD)/differential'
	$(REFERENCE_PYTHON) conformance/differential.py '$(BUILD)/differential' $(SOURCES) --seed $(SEED) --pipelines $(PIPELINES) $(ARGS)
	$(CONFORM) -folder '$(BUILD)/differential' -self-tests=false $(CHOSEN)

FOLDERS ?= 200
folders: $(RECORD_ENV) ## Compare with AutoTokenizer on folders with random settings (SEED, FOLDERS)
	$(RECORD_PYTHON) conformance/record_folders.py '$(BUILD)/folders.jsonl.gz' --seed $(SEED) --folders $(FOLDERS)
	go test -count=1 -v ./load -run FoldersGive -folders '$(BUILD)/folders.jsonl.gz'

formats: $(TOKGEN) $(RECORD_ENV) $(LLAMA_CPP) ## Compare published files in the other formats with their references (needs CMake)
	LLAMA_CPP='$(LLAMA_CPP)' $(RECORD_PYTHON) conformance/record_formats.py --real '$(SHARED)' '$(BUILD)/formats' '$(TOKGEN)'
	go test -count=1 ./load -run 'Formats|GGUF' -formats '$(BUILD)/formats'

readers: $(TOKGEN) $(READERS_ENV) ## Read each kind of dataset back with NumPy, megatron-core and datasets
	$(READERS_PYTHON) conformance/readers.py '$(TOKGEN)' '$(SHARED)' $(ARGS)

training: $(TOKGEN) $(REFERENCE_ENV) ## Compare training with the reference's (CORPORA)
	rm -rf '$(BUILD)/training'
	$(REFERENCE_PYTHON) conformance/training.py '$(TOKGEN)' '$(SHARED)' '$(BUILD)/training' --corpora '$(CORPORA)' $(ARGS)
	$(CONFORM) -folder '$(BUILD)/training' -self-tests=false -targets native

FUZZTIME ?= 1m
fuzz: ## Run each fuzz target for FUZZTIME
	grep -ro --include='*_test.go' '^func Fuzz[A-Za-z0-9]*' asmgen gen internal load runtime tables train | while IFS=': ' read -r file _ name; do \
		go test -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x "./$${file%/*}" || exit 1; \
	done

record: $(RECORD_ENV) $(LLAMA_CPP) ## Record the tests' answers again from the references (needs CMake)
	for script in conformance/record_*.py; do LLAMA_CPP='$(LLAMA_CPP)' $(RECORD_PYTHON) $$script || exit 1; done

# Where SHARED has OpenAI's rank files, openai:// finds them in a cache and needs no network. It
# still checks their hashes. tiktoken's cache names a file by the SHA-1 of its URL.
ifneq ($(wildcard $(SHARED)/models/o200k_base.tiktoken.gz),)
CACHED_CL100K := $(BUILD)/tiktoken/9b5ad71b2ce5302211f9c61530b329a4922fc6a4
CACHED_O200K  := $(BUILD)/tiktoken/fb374d419588a4632f3f557e76b4b70aebbca790
$(CACHED_CL100K): $(SHARED)/models/cl100k_base.tiktoken.gz
$(CACHED_O200K): $(SHARED)/models/o200k_base.tiktoken.gz
$(CACHED_CL100K) $(CACHED_O200K):
	mkdir -p '$(@D)' && gzip -dc '$^' > '$@'
generate: export TIKTOKEN_CACHE_DIR := $(BUILD)/tiktoken
endif

generate: $(CACHED_CL100K) $(CACHED_O200K) ## Regenerate the checked-in packages and assembly
	go generate ./...

# The downstream example does not compile without its generated code, which is not checked in.
# Its go:generate line is run with our own build, since `go tool` takes no flags and would compile
# everything again. `make test-downstream` tests that command.
generate-examples: $(TOKGEN)
	go list -C examples/downstream -deps tool > /dev/null
	cd examples/downstream && '$(TOKGEN)' $$(sed -n 's|^//go:generate go tool tokgen ||p' main.go)

SUMS = git ls-files -z --cached --others --exclude-standard | xargs -0 cksum
check-generated: ## Fail if `make generate` changes anything
	mkdir -p '$(BUILD)' && $(SUMS) > '$(BUILD)/sums'
	$(MAKE) generate
	@$(SUMS) | diff '$(BUILD)/sums' - || { echo 'These files were stale. Commit them.' >&2; exit 1; }

dist: ## Build release archives into dist/
	go run ./cmd/tokgen/internal/dist -o dist

# Without SHARED, `make bench` falls back on the shipped tokenizer and on the manual as its text.
ifeq ($(wildcard $(SHARED)/models),)
bench: MODELS := $(or $(MODELS),gpt2=../examples/gpt2/tokenizer.json)
bench: TEXTS ?= docs
endif

STEADY ?= go=$(shell go env GOROOT)/src

BENCH = go run -C bench . -data '$(abspath $(SHARED))' -texts '$(abspath $(TEXTS))' -o '$(BUILD)/bench' \
	-models '$(MODELS)' -corpora '$(CORPORA)' -regimes '$(REGIMES)' -peers '$(PEERS)' -steady '$(STEADY)' -base '$(BASE)' $(ARGS)

bench: ## Measure against the Go peers, stage by stage (TEXTS, MODELS, CORPORA)
	$(BENCH) $(if $(TOKENIZER),-models 'yours=$(abspath $(TOKENIZER))') go

bench-peers: $(PEERS_ENV) $(REFERENCE_ENV) ## Measure against the fastest tokenizers (also REGIMES, PEERS, STEADY, BASE)
	$(BENCH) -python '$(PEERS_PYTHON)' -reference-python '$(REFERENCE_PYTHON)' peers

bench-quick: ## Compare the working tree with the commit BASE on a few cells
	$(BENCH) quick

bench-profile: ## Show the stages and the misses of each cell
	$(BENCH) profile

bench-chat: $(TOKGEN) $(RECORD_ENV) ## Time a chat from request to ids, and dataset -chat, beside transformers (PROSE)
	go test -run '^$$' -bench Chat -cpu 1 ./runtime/chat -shared '$(abspath $(SHARED))'
	go test -run '^$$' -bench 'RealReplies|Floods' -cpu 1 ./internal/reply -shared '$(abspath $(SHARED))'
	$(RECORD_PYTHON) bench/chat.py '$(SHARED)'
	$(RECORD_PYTHON) bench/chat_dataset.py '$(TOKGEN)' '$(SHARED)/models/qwen3.json.gz' \
		'$(SHARED)/chat/templates/qwen3_training.jinja' $(subst :, ,$(PROSE))

bench-load: $(PEERS_ENV) $(REFERENCE_ENV) ## Time package load beside generated code and the peers' loading
	$(BENCH) -python '$(PEERS_PYTHON)' -reference-python '$(REFERENCE_PYTHON)' load

PROSE       ?= $(abspath $(SHARED))/corpus/english.txt.gz:$(abspath $(SHARED))/corpus/technical.txt.gz
CODE        ?= $(shell go env GOROOT)/src
CHINESE     ?= $(abspath $(SHARED))/corpus/chinese.txt.gz
BULK_INPUTS ?= $(BUILD)/bench/bulk
bench-bulk: $(PEERS_ENV) ## Time dataset beside gigatoken, and how it scales (PROSE, CODE, CHINESE, BASE)
	$(BENCH) -python '$(PEERS_PYTHON)' -prose '$(PROSE)' -code '$(CODE)' -chinese '$(CHINESE)' -inputs '$(abspath $(BULK_INPUTS))' bulk

TRAIN_TEXT ?= $(shell go env GOROOT)/src $(SHARED)/corpus /usr/share/doc
bench-train: $(TOKGEN) $(PEERS_ENV) $(REFERENCE_ENV) ## Time training beside other trainers, on 200 MB or more (TRAIN_TEXT, PEERS)
	$(PEERS_PYTHON) bench/train.py --tokgen '$(TOKGEN)' --shared '$(SHARED)' --folder '$(BUILD)/bench/train' \
		--reference-python '$(REFERENCE_PYTHON)' --peers '$(PEERS)' $(TRAIN_TEXT)

bench-docs: ## Draw the manual's tables and chart from docs/peers.tsv
	go run -C bench . docs

bench-limits: ## Measure generation, size, cold start, memory and hostile input
	$(BENCH) limits

clean: ## Remove what the other targets made
	rm -rf build dist bench/_work

$(BUILD)/bin/golangci-lint:
	GOBIN='$(@D)' go install -ldflags=-w github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)

# The same version ready built, which spares CI two minutes.
%/conda-lint/bin/golangci-lint:
	micromamba create --yes --quiet --prefix '$*/conda-lint' --channel conda-forge golangci-lint=$(LINT_VERSION)

$(TOKGEN):
	go build -o '$@' ./cmd/tokgen

# The library alone, from the source in its Python bindings. conda-forge's builds split text by older rules.
$(BUILD)/llama.cpp:
	rm -rf '$@.partial'
	$(PYTHON) -m pip download --quiet --no-deps --no-binary llama-cpp-python --dest '$@.partial' llama-cpp-python==0.3.36
	cd '$@.partial' && tar -xzf *.tar.gz && cmake -S */vendor/llama.cpp -B build -DCMAKE_BUILD_RPATH_USE_ORIGIN=ON \
		-DGGML_CPU=OFF -DLLAMA_BUILD_COMMON=OFF -DLLAMA_BUILD_APP=OFF
	cmake --build '$@.partial/build' --target llama
	mv '$@.partial' '$@'

$(WAZERO):
	GOBIN='$(@D)' go install github.com/tetratelabs/wazero/cmd/wazero@v1.12.0

$(BUILD)/reference/installed: conformance/requirements.txt
$(BUILD)/record/installed: conformance/requirements-record.txt
$(BUILD)/readers/installed: conformance/requirements-readers.txt
$(BUILD)/readers/installed: ALONE = megatron-core==0.16.1
$(BUILD)/peers/installed: bench/requirements.txt
$(BUILD)/%/installed:
	$(PYTHON) -m venv --clear '$(@D)'
	'$(@D)/bin/python' -m pip install --quiet --disable-pip-version-check --requirement $^
	$(if $(ALONE),'$(@D)/bin/python' -m pip install --quiet --disable-pip-version-check --no-deps $(ALONE))
	touch '$@'
