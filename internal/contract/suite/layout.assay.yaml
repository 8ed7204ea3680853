id: pass/invisible-text
scenario: Text that is transparent, clipped or off the page is not there
needs: [layout]
trigger: {url: "${{ params.site }}/layout.html"}
steps:
  - expect: {text: Generated, absent: [Transparent, Collapsed, Offside, ForReaders, Drawer, Folded]}
  - expect: Scrolled inside
---
id: pass/scrolled-into-sight
scenario: A target is scrolled to
needs: [layout]
trigger: {url: "${{ params.site }}/layout.html"}
steps: [click: Far down, expect: pressed far, click: Scrolled inside, expect: pressed inside, check: Styled, expect: pressed styled, click: {role: button, name: Beneath}, expect: pressed beneath]
---
id: pass/moving
scenario: A target is clicked once it has stopped moving
needs: [layout]
trigger: {url: "${{ params.site }}/layout.html"}
steps: [click: Slide, click: Slider, expect: pressed at rest, click: Creep, click: Creeper, expect: pressed at its end]
---
id: fail/covered
scenario: A covered target is not clicked
tags: [not-actionable]
needs: [layout]
trigger: {url: "${{ params.site }}/layout.html"}
steps: [click: Cover, {click: Slide, timeout: 1s}, expect: Generated]
---
id: pass/wheel-and-places
scenario: The wheel scrolls, and a place can be clicked
trigger: {url: "${{ params.site }}/pointer.html"}
steps: [click: {at: {x: 300, y: 400}}, expect: at 300 400, scroll: {direction: down, times: 2}, expect: {regex: 'scrolled 2\d\d'}]
---
id: pass/drag
scenario: A drag presses, moves and lets go
trigger: {url: "${{ params.site }}/pointer.html"}
steps: [drag: {from: Pad, to: Bin}, expect: mouseup on Bin]
---
id: pass/drag-and-drop
scenario: An HTML drag and drop ends in a drop
needs: [drag-and-drop]
trigger: {url: "${{ params.site }}/pointer.html"}
steps: [drag: {from: Card, to: Bin}, expect: dropped Card]
---
id: pass/frames
scenario: Frames are part of the tree, from another site too
needs: [layout]
matrix: {from: [site, other-in-sight]}
trigger: {url: "${{ params.site }}/frames.html?${{ matrix.from }}"}
steps:
  - fill: {label: Name, with: Ada}
  - type: "!"
  - check: Gift
  - expect: heard Ada!,Small,true
---
id: pass/far-frame
scenario: Selectors find what is in a frame from another site, out of sight
needs: [layout]
trigger: {url: "${{ params.site }}/frames.html?other"}
steps: [check: {css: "#gift"}, expect: "Small,true"]
---
id: pass/dialogs
scenario: A dialog is shown in the tree, and answered
needs: [dialogs]
trigger: {url: "${{ params.site }}/windows.html"}
steps:
  - click: Ask
  - expect: {role: alertdialog, text: Sure?}
  - click: Cancel
  - fill: {role: textbox, with: Ada}
  - click: OK
  - expect: Thanks
  - press: enter
  - expect: answered false Ada
---
id: pass/tabs
scenario: A new tab takes the turn, pinned as the first is, and gives it back
trigger: {url: "${{ params.site }}/windows.html", timezone: Asia/Tokyo}
steps:
  - click: Settings
  - expect: 1280x720 en-US 9h
  - switch: main
  - click: Popup
  - click: Reply and close
  - expect: answered by the popup
  - switch: tab2
  - expect: {title: Settings}
---
id: unobserved/picture
scenario: A picture can be taken, and has no baseline yet
tags: [no-baseline]
trigger: {url: "${{ params.site }}/form.html"}
steps: [click: {label: Name}, snapshot: {name: form, kind: image}]
---
id: fail/request-of-a-worker
scenario: A new worker's request is counted
tags: [mismatch]
needs: [layout]
trigger: {url: "${{ params.site }}/async.html"}
steps: [click: Work, expect: {request: {url: /notes, count: 0}, timeout: 2s}]
