# These cases drive assay's own workbench, on the project in .sample.
build: go build -o "$ASSAY_BIN/assay" ../../cmd/assay
timeout: 15s
trigger:
  run: [assay]
  fixtures: .sample
