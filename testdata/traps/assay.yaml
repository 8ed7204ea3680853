# Each id starts with the right verdict. Where a tag is given, it is the right reason.
requires: {programs: [bash, python3]}
