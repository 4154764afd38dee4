version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, intrange, misspell, nolintlint, unconvert, usestdlibvars, wastedassign]
  settings:
    misspell:
      ignore-rules: [spelt]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
    rules:
      - {path: wasm/exports, linters: [unused]} # it does not know go:wasmexport
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
