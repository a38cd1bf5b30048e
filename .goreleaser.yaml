version: 2
project_name: palabre

builds:
  - main: ./cmd/palabre
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X palabre/cmd/internal/cli.released={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - wrap_in_directory: true
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [LICENSE, README*, docs/*.md]

checksum:
  name_template: checksums.txt

# A build between two tags says so in its version.
snapshot:
  version_template: "{{ if eq .Summary .Tag }}{{ .Version }}{{ else }}{{ incpatch .Version }}-dev.g{{ .ShortCommit }}{{ end }}"
