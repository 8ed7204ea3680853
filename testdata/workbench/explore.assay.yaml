id: explore/find-and-keep
scenario: An exploration shows a crash and its screens, and a screen is kept as a case
requires: {os: linux, programs: [bash]}
trigger: {size: 120x30}
files:
  menu.sh: |
    while printf '\033[H\033[2Ja about  x export  q quit\n' && read -rsn1 key; do
      case $key in
        a) printf '\033[H\033[2JAbout this program\n'; read -rsn1 ;;
        x) kill -SEGV $$ ;;
        q) exit ;;
      esac
    done
steps:
  - expect: 4 cases
  - press: ctrl+e
  - type: "bash menu.sh\n"
  - expect: {text: ["✗ crash", "○ About this program"], timeout: 50s}
  - press: x
  - expect: Finished
  - click: {text: "✗ crash"}
  - expect: {text: [killed by SIGSEGV, "press: x"]}
  - click: {text: "○ About this program", nth: 1} # a walk in another size may have found it too
  - expect: {regex: "cases +none"}
  - press: ctrl+s
  - expect: {text: Saved the draft menu-about-this-program., timeout: 50s}
oracles:
  - {file: menu-crash.assay.yaml, contains: ["confined: true", "press: x", "healthy: true"]}
  - {file: menu-about-this-program.assay.yaml, contains: "snapshot: about-this-program"}
