id: fail/says-saved-and-stores-nothing
tags: [oracle-mismatch]
timeout: 500ms
trigger: {run: 'read note; echo Saved; read _'}
steps: [type: "buy milk\n", expect: Saved]
oracles: [{file: notes.json, contains: buy milk}]
---
id: pass/stored-after-it-says-saved
trigger: {run: 'read note; echo Saved; sleep 0.3; echo "$note $ASSAY_HANDLE" >notes; read _'}
steps: [type: "buy milk\n", expect: Saved]
oracles: [{file: notes, equals: "buy milk ${{ handle }}"}]
---
id: fail/stored-again-just-after
tags: [oracle-mismatch]
timeout: 1s
trigger: {run: 'echo milk >>notes; echo Saved; sleep 0.1; echo milk >>notes; read _'}
steps: [expect: Saved]
oracles: [{file: notes, contains: milk, count: 1}]
---
id: unobserved/a-missing-file-proves-no-absence
tags: [oracle-unreadable]
timeout: 200ms
oracles: [{file: misspelt.log, absent: ERROR}]
---
id: unobserved/a-command-that-fails
tags: [oracle-unreadable]
timeout: 200ms
oracles: [{command: "echo milk; exit 1", contains: milk}]
---
id: unobserved/not-json
tags: [oracle-unreadable]
timeout: 200ms
files: {notes.json: "[{"}
oracles: [{file: notes.json, json: "$[*]", count: 0}]
---
id: fail/an-old-line-of-a-log
tags: [oracle-mismatch]
timeout: 200ms
files: {app.log: "saved\n"}
steps: [run: echo started >>app.log]
oracles: [{log: app.log, contains: saved}]
---
id: pass/json
files: {db.json: '{"notes": [{"id": 1, "title": "tea"}]}', new.json: '{"notes": [{"id": 1, "title": "tea", "at": 5}, {"id": 2, "title": "it''s \"x\"", "tags": ["a"], "price": 1.50}]}'}
params: {title: 'it''s "x"'}
steps: [run: cp new.json db.json]
oracles:
  - {file: db.json, json: "$.notes[?@.title == ${{ params.title }}].price", equals: 1.5}
  - {file: db.json, json: $.notes, count: 2, has: {id: 1}}
  - {file: db.json, json: $.trash, exists: false}
  - {file: db.json, json: $.notes, ignore: at, added: {title: "${{ params.title }}", tags: [a]}}
---
id: fail/a-number-that-is-text
tags: [oracle-mismatch]
timeout: 200ms
steps: [run: 'echo ''[{"code": "7"}]'' >db.json']
oracles: [{file: db.json, added: {code: 007}}]
---
id: fail/a-longer-list
tags: [oracle-mismatch]
timeout: 200ms
steps: [run: 'echo ''[{"tags": ["a", "b"]}]'' >db.json']
oracles: [{file: db.json, added: {tags: [a]}}]
---
id: fail/another-field-changed-too
tags: [oracle-mismatch]
timeout: 200ms
files: {db.json: '[{"id": 1, "done": false, "title": "tea"}]'}
steps: [run: 'echo ''[{"id": 1, "done": true, "title": ""}]'' >db.json']
oracles: [{file: db.json, changed: {where: {id: 1}, to: {done: true}}}]
---
id: unobserved/it-had-the-value-already
tags: [no-check]
timeout: 200ms
files: {db.json: '[{"id": 1, "done": true}]'}
oracles: [{file: db.json, changed: {where: {id: 1}, to: {done: true}}}]
---
id: pass/folder
files: {out/old: a, out/gone: b, out/cache/x: c}
steps: [run: "echo new >out/new; echo b >out/old; rm out/gone; echo d >out/cache/x"]
oracles:
  - {file: out, ignore: cache, added: {path: new, content: new}, changed: {where: {path: old}, to: {content: b}}, removed: {path: gone}}
---
id: fail/a-stray-file
tags: [oracle-mismatch]
timeout: 200ms
steps: [run: "touch wanted .wanted.swp"]
oracles: [{file: ., added: {path: wanted}}]
---
id: pass/in-the-middle
steps:
  - run: echo one >>lines
  - oracle: {file: lines, regex: '(?P<first>\w+)'}
  - {run: 'echo "${{ vars.first }} more" >>lines', name: second}
  - oracle: {file: lines, since: second, added: {line: one more}}
---
id: pass/a-control-that-fails-where-it-must
timeout: 300ms
trigger: {run: '[ "$BROKEN" = 1 ] || echo milk >notes; echo "$SAYS"', env: {BROKEN: "0", SAYS: Saved}}
steps: [{expect: Saved, name: shown}]
oracles: [{file: notes, contains: milk, name: stored}]
controls:
  known_bad:
    - {env: {BROKEN: "1"}, fails_at: oracles}
    - {trigger: {run: echo Saved}, fails_at: stored}
    - {env: {SAYS: Oops}, fails_at: shown}
---
id: unobserved/a-control-that-passes
tags: [control-not-failed]
trigger: {run: echo Saved}
steps: [expect: Saved]
controls: {known_bad: {env: {BROKEN: "1"}, fails_at: 1}}
---
id: unobserved/a-control-that-fails-elsewhere
tags: [control-not-failed]
trigger: {run: '[ "$BROKEN" ] && exit; echo milk >notes; echo Saved'}
steps: [expect: Saved]
oracles: [{file: notes, contains: milk}]
controls: {known_bad: {env: {BROKEN: "1"}, fails_at: oracles}}
---
id: unobserved/a-control-that-cannot-run
tags: [control-not-failed]
steps: [run: "true"]
controls: {known_bad: {setup: "false", fails_at: 1}}
---
id: unobserved/a-target-that-ignores-the-proxy
tags: [oracle-unreadable]
timeout: 200ms
steps: [run: "true"]
oracles: [{request: DELETE /notes, count: 0}]
---
id: unobserved/a-misspelt-path-counts-nothing
tags: [oracle-unreadable]
timeout: 200ms
files: {out.json: '{"errors": [1]}'}
oracles: [{file: out.json, json: "$.erors[*]", count: 0}]
---
id: pass/an-empty-list-counts-nothing
files: {out.json: '{"errors": []}'}
oracles: [{file: out.json, json: "$.errors[*]", count: 0}]
---
id: unobserved/an-empty-file-has-no-list
tags: [oracle-unreadable]
timeout: 200ms
files: {out.json: ""}
oracles: [{file: out.json, json: "$[*]", count: 0}]
---
id: fail/the-list-went-with-the-record
tags: [oracle-mismatch]
timeout: 200ms
files: {out.json: '{"notes": [{"id": 1}]}'}
steps: [run: "echo {} >out.json"]
oracles: [{file: out.json, json: "$.notes[*]", removed: {id: 1}}]
---
id: fail/a-number-in-a-path
tags: [oracle-mismatch]
timeout: 200ms
params: {id: 7}
files: {out.json: '[{"id": 7}]'}
oracles: [{file: out.json, json: "$[?@.id == ${{ params.id }}]", count: 0}]
---
id: fail/the-only-json-line-is-an-error
tags: [oracle-mismatch]
timeout: 200ms
steps: [run: 'echo ''{"level": "error"}'' >out']
oracles: [{file: out, json: "$[?@.level == 'error']", count: 0}]
---
id: unobserved/json-cut-short-is-no-line
tags: [oracle-unreadable]
timeout: 200ms
files: {notes: '[{"title": "buy mi'}
oracles: [{file: notes, count: 1}]
---
id: unobserved/a-log-that-was-rewritten
tags: [oracle-unreadable]
timeout: 200ms
files: {app.log: "start\nsaved\n"}
steps: [run: echo saved >app.log]
oracles: [{log: app.log, contains: saved}]
---
id: fail/changes-that-leave-the-records-alone
tags: [oracle-mismatch]
timeout: 200ms
matrix: {change: [chmod 777 d/notes.json, mkdir d/new, rmdir d/empty, echo >d/notes.json, rm -r d]}
files: {d/notes.json: "[]", d/empty/: ""}
steps: [run: 'eval ${{ matrix.change }}']
oracles: [{file: d, unchanged: true, ignore: notes}]
---
id: fail/lines-in-another-order
tags: [oracle-mismatch]
timeout: 200ms
files: {f: "b\na\n"}
steps: [run: sort -o f f]
oracles: [{file: f, unchanged: true}]
---
id: fail/the-text-null
tags: [oracle-mismatch]
timeout: 200ms
files: {f: '{"title": "null"}'}
oracles: [{file: f, has: {title: null}}]
---
id: unobserved/a-misspelt-name-in-a-filter
tags: [oracle-unreadable]
timeout: 200ms
files: {out.json: '{"users": [{"name": "bob", "isAdmin": true}]}'}
oracles: [{file: out.json, json: "$.users[?@.nmae == 'bob']", count: 0}]
---
id: unobserved/a-name-in-another-style
tags: [oracle-unreadable]
timeout: 200ms
files: {out.json: '{"users": [{"name": "bob", "isAdmin": true}]}'}
oracles: [{file: out.json, json: "$..is_admin", count: 0}]
---
id: unobserved/no-change-under-a-misspelt-name
tags: [oracle-unreadable]
timeout: 200ms
files: {out.json: '{"users": [{"name": "bob", "isAdmin": true}]}'}
oracles: [{file: out.json, json: "$.users[*].nam", unchanged: true}]
---
id: pass/an-optional-field-is-no-misspelling
files: {out.json: '[{"id": 1, "created": 2, "line1": "a", "errors": [], "note": "x"}, {"id": 2, "notes": "y"}]'}
steps: [run: 'echo ''[{"id": 1, "created": 2, "line1": "a", "errors": [], "note": "x"}]'' >out.json']
oracles:
  - {file: out.json, json: "$[?@.deleted || @.ip || @.line2 || @.note == '[\"nots\"]']", count: 0}
  - {file: out.json, json: "$[?@.error]", exists: false}
  - {file: out.json, json: "$[?@.notes]", removed: {id: 2}}
