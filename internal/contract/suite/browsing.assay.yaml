id: pass/history
scenario: Steps and keys go back and forward, within a document and between documents
trigger: {url: "${{ params.site }}/history.html"}
steps:
  - click: Order
  - expect: {title: Form}
  - back: true
  - expect: page one
  - press: alt+right
  - expect: {title: Form}
  - press: alt+left
  - click: Next
  - expect: page two
  - back: true
  - expect: page one
  - forward: true
  - expect: page two
---
id: pass/reload
scenario: A reload loses what the page did not store
trigger: {url: "${{ params.site }}/history.html"}
steps:
  - click: Save
  - fill: {label: Draft, with: typed}
  - expect: Saved
  - reload: true
  - expect: {text: page one, absent: Saved}
  - expect: {label: Draft, value: ""}
  - click: Save
  - press: ctrl+r
  - expect: {text: page one, absent: Saved}
  - click: Take keys
  - press: f5
  - expect: {text: took F5, hold: 200ms}
---
id: fail/nothing-to-go-back-to
scenario: A step that cannot move is not passed over
tags: [not-actionable]
trigger: {url: "${{ params.site }}/history.html"}
steps: [expect: page one, back: true, expect: {absent: page two}]
---
id: pass/storage
scenario: A site begins with cookies and storage, which a reload does not bring back
trigger:
  url: "${{ params.site }}/history.html"
  cookies: {user: ada}
  local_storage: {a: '{"é": "</script>"}'}
  session_storage: {b: two}
steps:
  - expect: 'cookie user=ada, local {"é": "</script>"}, session two.'
  - click: Forget
  - reload: true
  - expect: local undefined, session undefined.
  - goto: history.html?two
  - expect: {text: page two, absent: session two}
---
id: pass/uploads
scenario: Files go to a field, to a hidden one, and to one that a script makes
files: {a.txt: é one, b.csv: two}
trigger: {url: "${{ params.site }}/files.html"}
steps:
  - upload: {label: Photo, files: a.txt}
  - expect: a.txt text/plain é one
  - upload: {text: Attach, files: [a.txt, b.csv]}
  - expect: one and b.csv text/csv two
  - upload: {role: button, name: Import, files: b.csv}
  - expect: {text: b.csv, absent: a.txt}
---
id: fail/upload-with-no-chooser
scenario: A click that opens no file chooser uploads nothing
tags: [not-actionable]
files: {a.txt: one}
trigger: {url: "${{ params.site }}/files.html"}
steps: [upload: {text: Nothing, files: a.txt}, expect: Photo]
---
id: pass/downloads
scenario: A download ends in the attempt's folder
trigger: {url: "${{ params.site }}/files.html"}
steps: [click: Export, expect: {download: "*.csv"}]
oracles: [{file: downloads/report.csv, equals: "a,b"}]
---
id: fail/download-from-before
scenario: A download from before the last action is no answer to it
tags: [mismatch]
trigger: {url: "${{ params.site }}/files.html"}
steps: [click: Export, expect: {download: report.csv}, click: Nothing, expect: {download: report.csv, timeout: 500ms}]
---
id: fail/download-still-on-its-way
scenario: A download that the action before the last one began is no answer to the last
tags: [mismatch]
trigger: {url: "${{ params.site }}/files.html"}
steps: [click: Prepare, expect: Preparing, click: Nothing, expect: {download: report.csv, timeout: 1s}]
