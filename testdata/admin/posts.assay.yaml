id: list
steps:
  - expect: {role: row, count: 4}
  - expect: {text: draft, within: {role: row, text: Beta}}
---
id: search
steps: [fill: {placeholder: Search, with: Gam}, expect: {text: Gamma, absent: Alpha}]
---
id: sort
steps:
  - click: {role: button, within: {role: columnheader, text: Id}}
  - expect: {role: row, nth: 2, text: Gamma}
---
id: create-with-enter
steps:
  - click: {role: link, name: Create}
  - fill: {label: Title, with: Delta}
  - press: enter
  - expect: Element created
oracles: [{file: db.json, json: "$.posts[*]", added: {title: Delta}}]
---
id: a-title-is-required
steps:
  - goto: "#/posts/1"
  - expect: {label: Title, value: Alpha}
  - fill: {label: Title, with: ""}
  - click: {role: button, name: Save}
  - expect: {text: Required}
  - expect: {label: Title, attributes: {aria-invalid: "true"}}
---
id: a-delayed-save-survives-a-reload
steps:
  - click: {role: link, name: Edit, within: {role: row, text: Beta}}
  - select: {role: combobox, name: Status, option: live}
  - select: {label: Author, option: Grace}
  - check: Pinned
  - click: {role: button, name: Save}
  - expect: {request: PUT /api/posts/2}
  - press: f5
  - expect: {text: live, within: {role: row, text: Beta}}
oracles:
  - {file: db.json, json: "$.posts[*]", changed: {where: {id: 2}, to: {status: live, authorId: 2, pinned: true}}}
---
id: undo
steps:
  - click: {role: link, name: Edit, within: {role: row, text: Beta}}
  - fill: {label: Title, with: Bravo}
  - click: {role: button, name: Save}
  - expect: {role: cell, name: Bravo}
  - click: {role: button, name: Undo}
  - expect: {role: cell, name: Beta}
oracles: [{file: db.json, json: "$.posts[*]", unchanged: true}]
---
id: fail/a-delayed-save-is-a-change
steps:
  - goto: "#/posts/2"
  - expect: {label: Title, value: Beta}
  - fill: {label: Title, with: Bravo}
  - click: {role: button, name: Save}
  - expect: Element updated
oracles: [{file: db.json, json: "$.posts[*]", unchanged: true, timeout: 10s}]
---
id: delete-with-confirmation
steps:
  - click: {role: button, name: Delete, within: {role: row, text: Gamma}}
  - click: {role: button, name: Confirm, within: {role: dialog}}
  - expect: {text: Alpha, absent: Gamma}
oracles: [{file: db.json, json: "$.posts[*]", removed: {id: 3}}]
---
id: back-and-forward
steps:
  - click: {role: link, name: Edit, within: {role: row, text: Alpha}}
  - expect: {label: Title, value: Alpha}
  - back: true
  - expect: {role: row, count: 4}
  - press: alt+right
  - expect: {label: Title, value: Alpha}
---
id: export
steps: [expect: Gamma, click: {role: button, name: Export}, expect: {download: posts.csv}]
oracles: [{file: downloads/posts.csv, contains: "2,Beta,draft"}]
---
id: upload
files: {cover.txt: hello}
steps:
  - goto: "#/posts/create"
  - upload: {text: "Drop a file to upload, or click to select it.", files: cover.txt}
  - expect: {role: link, name: cover.txt}
---
id: a-stored-preference
trigger:
  local_storage: {RaStore.version: "1", RaStore.sidebar.open: "false"}
steps: [expect: {role: button, name: Open menu}]
