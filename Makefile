SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DEFAULT_GOAL := help

VERSION ?= dev
IMAGE ?= localhost/toolcat:$(VERSION)
ARCH ?= $(shell go env GOARCH)
PACKAGES ?= ./...
TESTFLAGS ?=

# $(call tool,NAME) is the path of a tool that hack/tool.sh installs on first use.
tool = "$$(hack/tool.sh $(1))"
with_assets = KUBEBUILDER_ASSETS=$(call tool,assets); export KUBEBUILDER_ASSETS;
with_helm = HELM=$(call tool,helm); export HELM;
ldflags = -s -w -X github.com/toolcat-dev/toolcat/internal/version.Version=$(VERSION)
build_for_image = CGO_ENABLED=0 GOOS=linux GOARCH=$(ARCH) go build -trimpath -ldflags '$(ldflags)'

.PHONY: help
help: ## List these targets.
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: build
build: ## Build bin/toolcat.
	go build -ldflags '$(ldflags)' -o bin/toolcat ./cmd/toolcat

.PHONY: generate
generate: ## Regenerate what derives from the API types and the chart.
	$(call tool,controller-gen) object crd paths=./api/... output:crd:dir=config/crd/bases

.PHONY: test
test: ## Run the unit tests and those on a real API server.
	$(with_assets) go test -timeout 30m $(TESTFLAGS) $(PACKAGES)

.PHONY: test-race
test-race: ## Run the same tests under the race detector.
	$(with_assets) go test -race -timeout 40m $(TESTFLAGS) $(PACKAGES)

.PHONY: lint
lint: ## Run golangci-lint on all code.
	lint=$(call tool,golangci-lint); "$$lint" run --allow-serial-runners $(PACKAGES); \
	cd bench && "$$lint" run --allow-serial-runners ./...

.PHONY: bench
bench: ## Measure the gateway beside a reverse proxy and another gateway.
	$(with_assets) cd bench && go run . $(BENCHFLAGS)
