id: debug/write-a-case
scenario: A new case is written by using the program and pointing at it, and then passes
trigger: {size: 130x32}
steps:
  - expect: 4 cases
  - press: ctrl+n
  - type: "assay demo-notes\n"
  - expect: {text: [No notes yet, Add a step]}
  - press: i
  - type: n
  - expect: "New note:"
  - press: ["ctrl+]"]
  - expect: "drop  press: n"
  - press: enter
  - expect: 1 press n
  - press: I
  - type: "tpye: x"
  - expect: did you mean "type"
  - press: ctrl+u
  - type: "type: \"buy milk\\n\"\n"
  - expect: {text: ["✓  2 type", Saved]}
  - press: "="
  - type: bread
  - expect: false now
  - press: ctrl+u
  - type: Sav
  - expect: "true now, found in 1 place"
  - expect: {text: Sav, fg: yellow, inverse: true}
  - press: esc
  - expect: Add a step
  - click: {text: buy milk, within: main}
  - expect: {regex: "^ expect: .*buy milk"}
  - press: enter
  - expect: true now
  - press: enter
  - expect: ✓  3 expect
  - press: esc
  - expect: unsaved changes
  - press: [esc, ":"]
  - type: "save\n"
  - expect: Saved assay.assay.yaml
  - press: r
  - expect: PASS  1 pass
oracles:
  - {file: assay.assay.yaml, contains: ["status: draft", "steps:\n  - press: n\n  - type: \"buy milk\\n\"\n  - expect: "]}
---
id: debug/mend-a-case
scenario: A broken case stops with its program alive, is mended there, and keeps its comments
trigger: {size: 130x32}
files:
  till.assay.yaml: |
    # The till adds up.
    id: till
    trigger: {run: 'echo >> "$ASSAY_DIR/starts"; echo Ready; read a; echo "Sum: $a"; read a; echo Bye'}
    steps:
      - expect: Ready   # the prompt

      # Enter an amount.
      - type: "41\n"
      - expect: "Total: 41"  # the answer
      - expect: {exit: 0}
steps:
  - expect: 5 cases
  - press: [G, d]
  - expect: Before step 1
  - press: .
  - expect: {text: [✓  1 expect, Before step 2]}
  - press: c
  - expect: {text: ['Step 3 stopped: expected text "Total: 41"', ✗  3 expect]}
  - click: {text: "Sum: 41", within: main}
  - press: enter
  - expect: {text: ['Change step 3: expect: {regex: "^Sum: 41$"}', true now]}
  - press: enter
  - expect: Before step 4
  - press: I
  - type: "press: enter\n"
  - expect: {text: [Bye, Before step 5]}
  - press: c
  - expect: Reached the end
  - press: ctrl+s
  - expect: Saved till.assay.yaml
  - name: the program was started once
    run: {command: wc -l < starts, stdout: {equals: "1"}}
  - press: r
  - expect: PASS  1 pass
oracles:
  - file: till.assay.yaml
    contains: |
      steps:
        - expect: Ready   # the prompt

        # Enter an amount.
        - type: "41\n"
        - expect: {regex: "^Sum: 41$"}  # the answer
        - press: enter
        - expect: {exit: 0}
---
id: debug/change-a-step-that-is-done
scenario: The program starts over for an earlier change, which can be undone, and nothing is saved unasked
trigger: {size: 130x32}
files:
  till.assay.yaml: |
    id: till
    trigger: {run: 'read a; echo "Sum: $a"; read a'}
    steps: [type: "41\n", expect: Sum, expect: never]
steps:
  - expect: 5 cases
  - press: [G, d]
  - expect: Before step 1
  - press: [j, j, enter]
  - expect: {text: ["Sum: 41", Before step 3]}
  - press: [g, E, ctrl+u]
  - type: "type: \"7\\n\"\n"
  - expect: {text: ["Sum: 7", Before step 2], absent: "Sum: 41"}
  - press: U
  - expect: {text: ["Sum: 41", Before step 2]}
  - press: [j, "-"]
  - expect: {text: "* till", absent: [never, At work]}
  - press: q
  - expect: unsaved changes
  - press: D
  - expect: {exit: 0, restored: true}
oracles:
  - {file: till.assay.yaml, unchanged: true}
---
id: debug/palette
scenario: An action is found by its words, and one that cannot be done says why
steps:
  - expect: 4 cases
  - press: ":"
  - type: approve
  - expect: {regex: "A +Approve the marked"}
  - expect: That is done on another screen
  - press: ctrl+u
  - type: "every listed\n"
  - expect: first target
---
id: debug/matrix-and-secret
scenario: What is pointed at or typed is written with the matrix's and the secret's names, and a step keeps its name
trigger: {size: 130x32}
env: {TOKEN: sw0rdf1sh}
files:
  till.assay.yaml: |
    id: till
    matrix: {shop: [north, south]}
    secrets: [TOKEN]
    trigger: {run: 'echo "Open in $${{ matrix.shop }}"; read a'}
    steps:
      - {expect: Closed, name: greets}
steps:
  - expect: 6 cases
  - press: [G, d]
  - expect: Before step 1
  - press: c
  - expect: Step 1 stopped
  - click: {text: Open in, within: main}
  - press: enter
  - expect: true now
  - press: enter
  - expect: Add a step
  - press: i
  - type: sw0rdf1sh
  - press: ["ctrl+]", enter]
  - expect: {text: 2 type, absent: At work}
  - press: ctrl+s
  - expect: Saved till.assay.yaml
oracles:
  - file: till.assay.yaml
    contains: ['{expect: "Open in $${{ matrix.shop }}", name: greets}', 'type: "$${{ secrets.TOKEN }}"']
