# What this file holds is the default for every case.
trigger:
  run: [./notes, --db, notes.json]

flows:
  add-note:
    - press: n
    - expect: "New note:"
    - type: ${{ params.text }}
    - press: enter
    - expect: "[ ] ${{ params.text }}"
