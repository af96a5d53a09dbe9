VERSION ?= $(shell sed -n 's/^appVersion: //p' charts/plumbline/Chart.yaml)
IMAGE_REPOSITORY ?= plumbline
IMAGE ?= $(IMAGE_REPOSITORY):$(VERSION)
SOURCE_URL ?= https://github.com/plumbline-k8s/plumbline
ARCHS ?= amd64 arm64
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
WORLDS ?= 100000
SCHEDULING_WORLDS ?= 10000
FUZZTIME ?= 30s
# The commit of the last release, which make compat compares with.
RELEASED := e08d848
LDFLAGS := -s -w -X github.com/plumbline-k8s/plumbline/internal/version.linked=$(VERSION) -X github.com/plumbline-k8s/plumbline/internal/version.Source=$(SOURCE_URL)
# The oracle's module follows the newest Karpenter, which needs a newer Go than the product does.
IN_ORACLE := cd test/oracle && export GOTOOLCHAIN=go1.27.3 &&
BUILD_TAGS := kwok,argocd,compat,renderings
RELEASE_SETTINGS = $(foreach name,VERSION LDFLAGS PLATFORMS ARCHS IMAGE IMAGE_REPOSITORY SOURCE_URL,$(name)='$($(name))')

# One set of flags for every target, so that they share a build cache.
export CGO_ENABLED := 0
export GOFLAGS += -trimpath
export PLUMBLINE_BIN := $(CURDIR)/bin
# The linter caches findings with their absolute paths, so a cache shared with another checkout reports that one's files.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/.lint-cache

.PHONY: build demo quick test compat renderings race e2e argocd oracle fuzz bench lint generate releases release image dist clean

build: ## the CLI and the server, in bin/
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

demo: build ## a local control plane with the webhook; KEEP=1 leaves it up
	go build -o bin/ ./hack/demo
	bin/demo $(if $(KEEP),-keep)

quick: ## every test of this module that needs no API server
	go test $$(go list ./... | grep -v /test/e2e)

test: build quick ## those, the oracle on a few worlds, and the tests against etcd, kube-apiserver, kubectl and Helm
	$(IN_ORACLE) go test -timeout 30m ./...
	go test -count=1 -timeout 30m ./test/e2e

compat: build ## what the last release documented still holds, and what any release stored still opens
	RELEASED=$(RELEASED) HELM="$$(hack/tool helm)" go test -count=1 -tags compat ./test/compat $(COMPATFLAGS)

renderings: ## what Plumbline renders from the samples in test/renderings, against Helm, Kustomize, Helmfile and OpenTofu
	HELM="$$(hack/tool helm)" KUSTOMIZE="$$(hack/tool kustomize)" HELMFILE="$$(hack/tool helmfile)" TOFU="$$(hack/tool tofu)" \
		go test -count=1 -tags renderings ./test/renderings $(RENDERINGSFLAGS)

race: ## the fault tests, with the server under the race detector
	CGO_ENABLED=1 go build -race -o bin/race/ ./cmd/webhook
	go build -o bin/race/ ./cmd/plumbline
	PLUMBLINE_BIN=$(CURDIR)/bin/race go test -count=1 -timeout 30m -run 'TestFaults|TestOverlaysSentTogether' ./test/e2e

e2e: build ## the real Karpenter controller behind the webhook; Linux only
	KUBEBUILDER_ASSETS="$$(hack/tool kubernetes)" KWOK="$$(hack/tool kwok)" KARPENTER_SOURCE="$$(hack/tool karpenter-source)" \
		go test -count=1 -timeout 30m -tags kwok -exec $(CURDIR)/hack/isolate -run TestKarpenter ./test/e2e

argocd: build ## real Argo CD syncs the chart, and pools through the webhook; Linux only
	@# The test has no network, so what it would fetch is fetched first.
	hack/tool helm >/dev/null
	go -C test/crds mod download $$(awk '/^require/ {print $$2 "@" $$3}' test/crds/go.mod)
	KUBEBUILDER_ASSETS="$$(hack/tool kubernetes)" ARGOCD="$$(hack/tool argocd)" REDIS_SERVER="$$(hack/tool redis-server)" \
		go test -count=1 -timeout 30m -tags argocd -exec $(CURDIR)/hack/isolate -run TestArgoCD ./test/e2e $(ARGOCDFLAGS)

oracle: ## the property tests against Karpenter's own code, on WORLDS worlds each, and its scheduler on SCHEDULING_WORLDS
	$(IN_ORACLE) go test -count=1 -timeout 120m . -rapid.checks=$(WORLDS)
	$(IN_ORACLE) go test -count=1 ./classhash
	$(IN_ORACLE) go test -count=1 -timeout 120m ./scheduling -args -worlds $(SCHEDULING_WORLDS)
	$(IN_ORACLE) go test -run '^$$' -bench . ./scheduling

fuzz: ## each fuzzer of this module, such as FuzzWorld in pkg/validate, for FUZZTIME
	git grep -o '^func Fuzz[A-Za-z0-9_]*' -- '*_test.go' ':!test/oracle' | while read -r place fuzzer; do \
		go test -run '^$$' -fuzz "^$$fuzzer\$$" -fuzztime $(FUZZTIME) "./$${place%/*}" || exit 1; \
	done

bench: build ## the figures in docs/performance.md; Linux only
	go build -ldflags '$(LDFLAGS)' -o bin/ ./test/bench/...
	bin/bench $(BENCHFLAGS)
	go test -run '^$$' -bench HugeObjects ./internal/webhook/admission
	go test -run '^$$' -bench LargeFile -benchtime 5x ./internal/command/fix
	go test -run '^$$' -bench 'TiedOverlays|Environments|UnrelatedFiles|TerraformModule' ./internal/command/explain ./internal/command/check

lint: ## golangci-lint and go vet on both modules, then actionlint and shellcheck
	"$$(hack/tool golangci-lint)" run --build-tags $(BUILD_TAGS) ./...
	go vet -tags $(BUILD_TAGS) ./...
	$(IN_ORACLE) "$$(../../hack/tool golangci-lint-for-oracle)" run ./...
	$(IN_ORACLE) go vet ./...
	hack/lint-scripts

generate: build ## docs/rules.md, the rule names in the chart's schema, and config/
	hack/generate

releases: ## add releases to the embedded table, from RELEASES='-aws CLONE -azure CLONE -core CLONE' or CRDS=FOLDER
	go run ./hack/releases $(RELEASES) $(CRDS)

release: ## everything that a tag publishes, in dist/; see docs/contributing/publishing.md
	$(RELEASE_SETTINGS) hack/release release

image: ## only an image archive for each of ARCHS, for docker load or crane push
	$(RELEASE_SETTINGS) hack/release image

dist: ## only the CLI for each of PLATFORMS, and the chart
	$(RELEASE_SETTINGS) hack/release dist

clean:
	rm -rf bin dist
