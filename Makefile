# Each target sets up what it needs: web/node_modules, and for tests the tools in .tools/.

export PATH := $(CURDIR)/.tools/bin:$(CURDIR)/web/node_modules/.bin:$(PATH)
SHELL := /bin/bash
.SHELLFLAGS := -eo pipefail -c
.DELETE_ON_ERROR:

PREFIX ?= $(HOME)/.local
NODE_MODULES := web/node_modules/.package-lock.json
TYPES := web/src/engine/methods.gen.ts

# The native and wasm builds share a version: a hash of all that decides what a journal does.
ENGINE_SOURCE := go.sum $(sort $(filter-out %_test.go,$(shell find engine -name '*.go')))
VERSION_SOURCE := $(filter go.sum $(addprefix engine/,$(addsuffix /%,wire resp store lua journal redis)),$(ENGINE_SOURCE))
VERSION = $(shell cat $(VERSION_SOURCE) | node -p 'crypto.hash("sha256", fs.readFileSync(0)).slice(0, 12)')
LDFLAGS = -ldflags '-s -w -X redlane/engine/journal.engineVersion=$(VERSION)'

.PHONY: run build dev web install package test lint test-go test-web sizes conformance bench clean

run: build ## Build, and serve the playground on a local address
	bin/redlane serve $(ARGS)

build: web/build/optimized.wasm $(TYPES) ## Write bin/redlane, with the site inside
	cd web && tsx scripts/build.ts build/optimized.wasm
	go build -trimpath $(LDFLAGS) -o bin/redlane ./server/cmd/redlane

dev: web ## Write a bin/redlane that serves the site from this checkout, unoptimised
	go build -tags dev $(LDFLAGS) -o bin/redlane ./server/cmd/redlane

web: web/build/compiled.wasm $(TYPES) ## Rebuild the site that `make dev` serves
	cd web && tsx scripts/build.ts build/compiled.wasm --fast

install: build ## Copy the binary to $(PREFIX)/bin
	install -d $(PREFIX)/bin
	install bin/redlane $(PREFIX)/bin/redlane

web/build/compiled.wasm: $(ENGINE_SOURCE) $(wildcard wasm/*.go) | $(NODE_MODULES)
	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -buildvcs=false -trimpath $(LDFLAGS) -o $@ ./wasm
	@touch $@

web/build/optimized.wasm: web/build/compiled.wasm
	cp $< $@

$(TYPES): $(ENGINE_SOURCE) $(wildcard server/cmd/typegen/*.go)
	go run ./server/cmd/typegen > $@

$(NODE_MODULES): web/package-lock.json
	@command -v go >/dev/null || { echo "Install Go 1.26 or later: https://go.dev/dl/"; exit 1; }
	@command -v npm >/dev/null || { echo "Install Node.js 20.16 or later: https://nodejs.org/"; exit 1; }
	cd web && npm ci --no-audit --no-fund --loglevel=error

clean:
	rm -rf bin dist web/build web/test-results $(TYPES) server/site/files/*
