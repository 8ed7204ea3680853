id: pass/tree
scenario: Elements have roles, names, labels, values and states
trigger: {url: "${{ params.site }}/form.html"}
steps:
  - expect: {role: heading, name: Order, title: Form, url: /form.html}
  - expect: {label: Name, value: nobody}
  - expect: {role: button, name: Later, enabled: false}
  - expect: {role: listitem, count: 2}
  - expect: {regex: 'Total: (?P<total>\d+)'}
  - expect: {role: paragraph, text: "${{ vars.total }}"}
---
id: pass/form
scenario: Fields are filled, chosen and ticked, and the page hears of each
trigger: {url: "${{ params.site }}/form.html"}
steps:
  - fill: {label: Name, with: "Ada {é} \"'<b>"}
  - select: {label: Size, option: Large}
  - check: Gift
  - check: {label: Wrapped, checked: false}
  - expect: "heard Ada {é} \"'<b>,Large,true,false,"
  - fill: {label: Name, with: ""}
  - expect: heard ,Large
---
id: pass/date
scenario: A field that takes no typing is set
trigger: {url: "${{ params.site }}/form.html"}
steps: [fill: {css: "#day", with: 2030-01-02}, expect: ",2030-01-02"]
---
id: pass/keys
scenario: Typed text stays text, and named keys arrive with their modifiers
trigger: {url: "${{ params.site }}/form.html"}
steps:
  - fill: {label: Name, with: ""}
  - type: "A{b[ é!"
  - press: [left, backspace]
  - paste: "x y"
  - expect: {label: Name, value: "A{b[ x y!", focused: true}
  - press: alt+k
  - expect: key k with alt
---
id: pass/selectors
scenario: A CSS selector finds elements
trigger: {url: "${{ params.site }}/form.html"}
steps:
  - click: {css: li button, nth: 2}
  - expect: {css: ul, text: Tea, absent: Cake}
---
id: pass/pointer
scenario: Hovers, double clicks, other buttons and modifiers arrive
trigger: {url: "${{ params.site }}/pointer.html"}
steps:
  - hover: Pad
  - expect: mouseover
  - click: {text: Pad, times: 2}
  - expect: dblclick
  - click: {text: Pad, modifiers: shift}
  - expect: click with shift
  - click: {text: Pad, button: right}
  - expect: contextmenu
---
id: pass/navigation
scenario: Links, forms and redirects lead on
trigger: {url: "${{ params.site }}/pointer.html"}
steps:
  - click: {role: link, name: Order}
  - fill: {label: Name, with: A&B}
  - press: enter
  - expect: {text: "Hello, A&B", url: /greeting}
  - goto: form.html
  - expect: {title: Form}
---
id: pass/requests
scenario: Requests are logged with their status
trigger: {url: "${{ params.site }}/async.html"}
steps:
  - click: Save
  - expect: {request: {method: POST, url: /notes, status: 201, count: 1}}
  - click: Save the old way
  - expect: {request: POST /notes}
  - expect: {request: {url: /notes, since: start, count: 2}}
---
id: fail/request-from-before
scenario: A request from before the last action is no answer to it
tags: [mismatch]
trigger: {url: "${{ params.site }}/async.html"}
steps: [click: Save, expect: Saved, click: Nothing, expect: {request: POST /notes, timeout: 500ms}]
---
id: pass/console
scenario: Messages and uncaught errors are logged
trigger: {url: "${{ params.site }}/async.html"}
steps:
  - expect: {console_errors: 0}
  - click: Complain
  - expect: {console: about 7, console_errors: 2}
---
id: fail/missing-text
scenario: Text that is not there is a fail
tags: [mismatch]
trigger: {url: "${{ params.site }}/form.html"}
steps: [expect: Order, expect: {text: Refund, timeout: 500ms}]
---
id: fail/hidden-text
scenario: Text that is not displayed, or is in a script or a field, is not there
tags: [mismatch]
trigger: {url: "${{ params.site }}/form.html"}
steps: [expect: Order, fill: {label: Note, with: Undisplayed}, expect: {text: Undisplayed, timeout: 500ms}]
---
id: fail/ambiguous
scenario: Two matches are an error
tags: [ambiguous-target]
trigger: {url: "${{ params.site }}/form.html"}
steps: [expect: Order, {click: Remove, timeout: 500ms}, expect: Order]
---
id: fail/disabled
scenario: A disabled button is not clicked
tags: [not-actionable]
trigger: {url: "${{ params.site }}/form.html"}
steps: [expect: Order, {click: Later, timeout: 500ms}, expect: Order]
---
id: fail/error-after-a-timer
scenario: Absence is not judged while a short timer runs
tags: [mismatch]
trigger: {url: "${{ params.site }}/async.html"}
steps: [click: Fail soon, expect: {absent: Failed, timeout: 2s}]
---
id: fail/error-after-a-request
scenario: Absence is not judged while a request is open
tags: [mismatch]
needs: [network]
trigger: {url: "${{ params.site }}/async.html"}
steps: [click: Fail slowly, expect: {absent: Failed, timeout: 2s}]
---
id: fail/error-after-a-body
scenario: Absence is not judged while an answer's body is on its way
tags: [mismatch]
needs: [network]
trigger: {url: "${{ params.site }}/async.html"}
steps: [click: Fail at the end, expect: {absent: Failed, timeout: 2s}]
---
id: fail/stale-text
scenario: Text from before the action is no answer to it
tags: [mismatch]
trigger: {url: "${{ params.site }}/async.html"}
steps: [expect: Ready, click: Fail soon, expect: {text: Ready, timeout: 2s}]
---
id: unobserved/no-answer
scenario: A page that waits for its server has not shown its answer
tags: [still-waiting]
needs: [network]
trigger: {url: "${{ params.site }}/async.html"}
steps: [click: Wait, expect: {text: Saved, timeout: 1s}]
---
id: unobserved/blank
scenario: A blank page proves no absence
tags: [view-partial]
trigger: {url: "${{ params.site }}/blank.html"}
steps: [expect: {title: Blank}, expect: {absent: Error, timeout: 500ms}]
---
id: pass/fresh
scenario: An attempt sees nothing that another stored
matrix: {attempt: [1, 2, 3]}
trigger: {url: "${{ params.site }}/settings.html"}
steps: [expect: first visit]
---
id: pass/time-zone
scenario: The viewport and the time zone are pinned
trigger: {url: "${{ params.site }}/settings.html", viewport: 700x500, timezone: Asia/Tokyo}
steps: [expect: 700x500 en-US 9h]
---
id: pass/locale
scenario: The locale is pinned, and the viewport can change
trigger: {url: "${{ params.site }}/settings.html", locale: de-DE}
steps: [expect: "1280x720 de-DE 0h 1.234,5", resize: 600x400, expect: 600x400]
---
id: pass/shadow-dom
scenario: Shadow roots, open and closed, and their slots are part of the tree
trigger: {url: "${{ params.site }}/shadow.html"}
steps:
  - click: {role: button, name: Slotted}
  - expect: pressed open
  - click: Sealed
  - expect: pressed closed
