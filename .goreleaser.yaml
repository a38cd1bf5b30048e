version: 2
project_name: palabre

builds:
  - main: ./cmd/palabre
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X palabre/cmd/internal/version.released={{ .Version }}"]

archives:
  - wrap_in_directory: true
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [LICENSE, README*, docs/*.md, examples]

checksum:
  name_template: checksums.txt

# `just release` works the version out, since goreleaser sees no tag in a clone without a remote.
snapshot:
  version_template: '{{ trimprefix (envOrDefault "RELEASE_VERSION" "0.0.0-dev") "v" }}'
