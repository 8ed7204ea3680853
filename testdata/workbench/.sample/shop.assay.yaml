id: shop/greets
scenario: The shop says hello
tags: [smoke]
trigger: {run: 'printf "\033[32mWelcome\033[m\n"; read a'}
steps:
  - expect: Welcome
---
id: shop/total
scenario: The total is right
trigger: {run: 'echo "Total: 41"'}
steps:
  - expect: "Total: 42"
---
# These two run until something is written to the FIFO that is named after them.
id: slow/one
trigger: {run: 'printf "\033[35mfirst target\033[m\033[1;70Hfar right\n"; cat "$ASSAY_ROOT/one"'}
steps:
  - expect: {exit: 0}
---
# Its words are not spelt out, or its preview could pass for its screen.
id: slow/two
trigger: {run: 'printf "%s target\n" second; cat "$ASSAY_ROOT/two"'}
steps:
  - expect: {exit: 0}
