id: desktop/form
scenario: A zenity form returns what was put in it
requires: {programs: [zenity]}
trigger:
  adapter: desktop
  run: zenity --forms --title Order --text Details --add-entry Name --add-combo Size --combo-values 'Small|Medium|Large' > answer
steps:
  - expect: {role: dialog, name: Order}
  - fill: {role: textbox, name: Name, with: Zoë Łukasiewicz 日本語 🙂}
  - select: {role: combobox, name: Size, option: Medium}
  - click: {role: button, name: OK}
  - expect: {exit: 0}
oracles:
  - {file: answer, equals: Zoë Łukasiewicz 日本語 🙂|Medium}
