timeout: 5s
