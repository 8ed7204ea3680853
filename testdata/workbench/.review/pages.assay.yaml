id: page
matrix: {n: [1, 2, 3]}
trigger:
  size: 30x4
  run: cd "$ASSAY_ROOT"; printf "\033[3$(cat colour${{ matrix.n }} 2>/dev/null || echo 2)mpage ${{ matrix.n }}\033[m\n\n"; cat footer
steps:
  - snapshot: shown  # the whole page
