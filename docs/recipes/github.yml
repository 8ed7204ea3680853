# .github/workflows/assay.yml
name: assay
on: [push, pull_request]
permissions:
  contents: read
env:
  ASSAY: github.com/assay/assay/cmd/assay@latest

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: stable
      - run: go install "$ASSAY"
      # The merge gives the verdict. A shard that dies is missing there.
      - run: assay run --shard ${{ matrix.shard }}/4 --bundle .assay/out/shard-${{ matrix.shard }}.zip
        continue-on-error: true
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: .assay/out/*.zip
          include-hidden-files: true
          overwrite: true

  verdict:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: stable
      - run: go install "$ASSAY"
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: .assay/out
          merge-multiple: true
      - run: assay merge .assay/out/shard-*.zip --github --html report.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report.html
          overwrite: true
