# These cases drive assay's own workbench, on the project in .sample.
build: go build -o "$ASSAY_BIN/assay" ../../cmd/assay
timeout: 15s
setup: [mkfifo one two]
trigger:
  run: [assay]
  fixtures: .sample
  # Bubble Tea's frame timer never stops, so each absence is watched for this long.
  horizon: 200ms
