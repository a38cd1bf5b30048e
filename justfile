# List the recipes
default:
    @just --list

# Build ./palabre
build:
    go build -o palabre ./cmd/palabre

# Run the tests; they need only Go
test:
    go test ./...

# Check formatting, types and lint rules, tests included
lint:
    test -z "$(gofmt -l . | tee /dev/stderr)"
    go vet -tags e2e ./...
    golangci-lint run

# Check that the released Go API still holds
api:
    .ci/api.sh

# Compile for the other platforms
cross:
    GOOS=darwin GOARCH=arm64 go vet ./...
    GOOS=windows GOARCH=amd64 go vet ./...
    GOOS=windows GOARCH=amd64 go vet -tags e2e ./cmd/palabre/e2e/windows

# Test with the real agent CLIs, from npm, against a scripted model, and with the editors nvim and hx: all, or those named
e2e *clis:
    PALABRE_E2E_CLIS="{{ clis }}" go test -tags e2e -count=1 -timeout=30m -skip=RealModel ./cmd/palabre/e2e/...

# Run the steps of examples/ci/palabre.yml against a new archive, with the real Claude Code and Codex (Linux)
e2e-workflow: release
    PALABRE_E2E_ARCHIVE="$(ls "$PWD"/dist/palabre_*_linux_"$(go env GOARCH)".tar.gz)" go test -tags e2e -count=1 -v -run=ExampleWorkflow ./cmd/palabre/e2e

# Run the Windows build under Wine, with scripted agents (Linux); needs wine, wine64 and gcc-mingw-w64-x86-64-win32
e2e-windows: (test-windows "-tags e2e -v ./cmd/palabre/e2e/windows")

# Run the tests as Windows programs under Wine, with the same needs: all, or as these arguments of `go test` say
test-windows *args="./...":
    cd cmd/palabre/e2e/windows && PALABRE_E2E_WINE="{{ args }}" go test -tags e2e -count=1 -timeout=60m

# Test with a real Ollama and a small real model, both downloaded if need be
e2e-model:
    go test -tags e2e -count=1 -timeout=30m -v -run=RealModel ./cmd/palabre/e2e

# Measure the built binary against its targets (Linux): all of them, or those whose name matches
bench only=".":
    go test ./cmd/palabre/bench -run '^$' -bench 'Targets/({{ only }})' -benchtime 1x

# Run the tests under the race detector, which needs a C compiler
race:
    GORACE=atexit_sleep_ms=0 go test -race ./...

# The long form of the survival tests, in up to an hour on 2 cores: 800 kills (Linux), every cut of a journal, and many more generated modes
survive seed=`date +%s`:
    go test ./cmd/palabre/survival -count=1 -timeout=30m -long -seed={{ seed }}
    go test ./engine/journal -count=1 -timeout=30m -long
    go test ./engine/internal/property -count=1 -timeout=120m -rapid.checks=3000 -rapid.seed={{ seed }}

# Run each fuzz test in turn
fuzz time="30s":
    #!/bin/sh -e
    for dir in $(git grep -l '^func Fuzz' -- '*_test.go' | xargs -n 1 dirname | sort -u); do
        for name in $(go test "./$dir" -list '^Fuzz' | grep '^Fuzz'); do
            go test "./$dir" -run '^$' -fuzz "^$name\$" -fuzztime {{ time }} -fuzzminimizetime 10x
        done
    done

# Build archives and checksums for Linux, macOS and Windows into dist/, and publish nothing; needs goreleaser 2
release:
    RELEASE_VERSION="$(git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null || echo 0.0.0-dev)" goreleaser release --snapshot --clean
