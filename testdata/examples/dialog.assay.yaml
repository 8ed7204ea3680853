id: dialog/checklist
scenario: What is ticked in a checklist is printed
requires: {programs: [dialog]}
trigger:
  run: dialog --checklist Toppings 12 40 3 cheese "" off olives "" off onion "" off 2> chosen
steps:
  - expect: "[ ] olives"
  - press: [down, space]
  - expect: {text: "[*] olives", absent: "[*] cheese"}
  - press: enter
  - expect: {exit: 0}
  - run: {command: cat chosen, stdout: {equals: olives}}
---
id: whiptail/refuse
scenario: Choosing No gives exit code 1
requires: {programs: [whiptail]}
trigger: {run: [whiptail, --yesno, "Format the disk?", "8", "40"]}
steps:
  - expect: Format the disk?
  - press: tab
  - press: enter
  - expect: {exit: 1}
