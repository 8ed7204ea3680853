# What code must meet, besides .golangci.yml, if it is newer than the last release.
version: "2"
run:
  relative-path-mode: gomod
linters:
  default: none
  enable:
    - exhaustive
    - gochecksumtype
    - gocyclo
    - lll
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    gocyclo:
      min-complexity: 20
    lll:
      line-length: 120
      tab-width: 4
  exclusions:
    rules:
      # The tables of the case format keep each key on one line with its help.
      - linters: [lll]
        path: ^cases/
        source: '\bbind\(|\bKey\{|\belsewhere\[|\btable\[|\[\]field\[|\binstead: '
      # So does the table of reasons.
      - linters: [lll]
        path: ^runner/event/verdict\.go$
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
