version: "2"
run:
  build-tags: [e2e]
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - modernize
    - nilerr
    - revive
    - unconvert
    - unparam
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
