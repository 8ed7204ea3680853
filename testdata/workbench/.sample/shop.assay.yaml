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
# These two run until a file named after them appears in the project.
id: slow/one
trigger: {run: 'printf "\033[35mfirst target\033[m\033[1;70Hfar right\n"; until [ -e "$ASSAY_ROOT/one" ]; do sleep 0.05; done'}
steps:
  - expect: {exit: 0}
---
# Its words are not spelt out, or its preview could pass for its screen.
id: slow/two
trigger: {run: 'printf "%s target\n" second; until [ -e "$ASSAY_ROOT/two" ]; do sleep 0.05; done'}
steps:
  - expect: {exit: 0}
