# Each case starts in a repository with three commits on main, and runs at two sizes.
defaults:
  requires: {programs: [lazygit, git]}
  timeout: 10s
  matrix: {size: [100x30, 140x44]}
  files:
    ~/.config/lazygit/config.yml: |
      disableStartupPopups: true
      update: {method: never}
      git: {autoFetch: false, autoRefresh: false}
      gui: {showCommandLog: false, showRootItemInFileTree: false}
  setup:
    - git init -q -b main
    - for name in one two three; do echo $name > $name; git add $name; git commit -qm "add $name"; done
  trigger:
    run: [lazygit]
    size: ${{ matrix.size }}
    horizon: 100ms
  flows:
    open:
      - expect: {within: Commits, text: add}
      - press: ${{ params.key }}
      - expect: {within: "${{ params.pane }}", focused: true}
    choose:
      - press: {key: down, until: {within: "${{ params.pane }}", selected: "${{ params.line }}"}}
    answer:
      - expect: {within: "${{ params.pane }}", focused: true}
      - paste: ${{ params.with }}
      - press: enter
