# Run these with: assay run testdata/examples
build: go build -o "$ASSAY_BIN" ./gotool/greeter ./inline/installer

env:
  GIT_AUTHOR_NAME: Test
  GIT_AUTHOR_EMAIL: test@example.com
  GIT_COMMITTER_NAME: Test
  GIT_COMMITTER_EMAIL: test@example.com
  GIT_CONFIG_NOSYSTEM: "1"

flows:
  vim-command:
    - type: ":${{ params.command }}"
    - press: enter
