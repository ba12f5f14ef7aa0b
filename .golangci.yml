version: "2"

run:
  timeout: 10m

linters:
  default: standard
  enable:
    - asciicheck
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - reassign
    - revive
    - testifylint
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    gocognit:
      min-complexity: 40
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
        - name: empty-block
        - name: error-return
        - name: error-strings
        - name: exported
          arguments: [disable-stuttering-check]
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: unused-parameter
        - name: var-declaration
        - name: var-naming
    testifylint:
      disable: [require-error, float-compare]
    thelper:
      test: { begin: false }
      benchmark: { begin: false }
      tb: { begin: false }
  exclusions:
    generated: strict
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/tokgen/tokgen]
  exclusions:
    generated: strict

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
