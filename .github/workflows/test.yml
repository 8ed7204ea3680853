name: test
on: [push, pull_request]
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    container:
      image: golang:1.26-bookworm
      # The tests of confinement make namespaces and seccomp filters of their own.
      options: --init --privileged --shm-size 1g
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  # These are the parts that are meant to hold on any system. Many other tests need Linux's view of a process.
  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: brew install tmux
      - run: go vet ./...
      - run: go install ./cmd/assay
      - run: mkdir "$RUNNER_TEMP/empty" && assay -C "$RUNNER_TEMP/empty" doctor
      - run: assay demo
      - run: go test ./cases/... ./golden ./ptydriver/screen/...
      - run: go test ./ptydriver -run MasterThatGoCannotWaitOn
      - run: go test ./tmux -run Relay
