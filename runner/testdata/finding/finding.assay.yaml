# An id begins with the right verdict, and a tag is the reason.
defaults:
  trigger: {url: page.html}
---
id: pass/within
steps:
  - click: {text: Delete, within: {role: row, text: Beta, within: {role: table}}}
  - expect: {role: row, count: 2}
  - expect: {text: Beta 2, absent: Alpha, within: {role: row, nth: 2}}
  - expect: {role: button, count: 1, within: {css: tr, text: Alpha}}
---
id: fail/text-is-outside
tags: [mismatch]
steps: [expect: {text: Alpha, within: {role: row, text: Beta}, timeout: 400ms}]
---
id: fail/a-missing-container-proves-no-absence
tags: [mismatch]
steps: [expect: {role: button, count: 0, within: {role: row, text: Gamma}, timeout: 400ms}]
---
id: fail/several-containers
tags: [ambiguous-target]
steps: [expect: {absent: Gamma, within: {role: row, text: Delete}, timeout: 400ms}]
---
id: pass/placeholder-and-key-code
steps: [fill: {placeholder: 'Search "all"', with: tea}, press: enter, expect: looked for tea]
---
id: pass/attributes
steps: [expect: {role: link, attributes: {href: /help, aria-current: page, target: null}}]
---
id: fail/another-value
tags: [mismatch]
steps: [expect: {role: link, attributes: {href: /hel}, timeout: 400ms}]
---
id: fail/an-attribute-is-there
tags: [mismatch]
steps: [expect: {role: link, attributes: {href: null}, timeout: 400ms}]
---
id: pass/names
steps:
  - expect: {role: button, name: Confirm}
  - expect: {role: textbox, name: City}
  - expect: {label: Postal code}
---
id: pass/aria-combobox
steps:
  - select: {label: Status, option: live}
  - expect: {label: Status, text: live}
  - expect: {label: Plain, value: draft}
---
id: fail/the-option-is-of-another-list
tags: [not-actionable]
steps: [{select: {label: Dead, option: live}, timeout: 400ms}, expect: Help]
