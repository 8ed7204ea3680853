# Each id starts with the right verdict. Where a tag is given, it is the right reason.
# A second tag names the oldest Linux that gives the evidence.
requires: {programs: [bash, python3]}
