id: greets
trigger: {run: 'printf "Name? "; read name; echo "Hello, $name"'}
steps: [type: "Ada\n", expect: "Hello, Ada"]
