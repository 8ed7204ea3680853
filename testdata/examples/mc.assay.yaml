id: mc/make-a-folder
scenario: F7 makes a folder
requires: {programs: [mc]}
trigger: {run: [mc, --nosubshell]}
steps:
  - expect: Mkdir
  - press: f7
  - expect: Create a new Directory
  - type: "reports\n"
  - expect: {text: /reports, absent: Create a new Directory}
  - run: test -d reports
