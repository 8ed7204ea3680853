id: btop/help
scenario: The help lists the keys, while the meters run behind it
requires: {programs: [btop]}
trigger: {run: [btop, --utf-force], size: 100x40}
steps:
  - expect: "Total:"
  - press: h
  - expect: Toggles main menu
