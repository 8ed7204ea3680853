id: kept
trigger: {run: [printf, '\033[1;32mKept\033[m at 12:30\n'], size: 40x5}
steps:
  - snapshot: screen
  - run: {command: echo Printed, snapshot: text}
---
id: changed
trigger: {run: echo New words, size: 40x5}
steps: [snapshot: screen]
---
id: flaky
trigger: {run: 'if rm $ASSAY_ROOT/again 2>/dev/null; then echo yes; else touch $ASSAY_ROOT/again; fi', size: 40x5}
steps: [expect: "yes"]
---
id: page
trigger: {url: page.html, size: 200x100}
steps:
  - snapshot: tree
  - snapshot: {name: picture, kind: image}
