id: ncdu/delete
scenario: The largest file is deleted after a question, and the other is left alone
requires: {programs: [ncdu]}
setup: mkdir data && seq 100000 > data/large.log && seq 10 > data/small.txt
trigger: {run: [ncdu, data]}
steps:
  - expect: large.log
  - press: d
  - expect: Are you sure
  - press: [left, enter]
  - expect: {text: small.txt, absent: large.log}
  - run: {command: ls data, stdout: {equals: small.txt}}
