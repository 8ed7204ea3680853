timeout: 30s
