origin: http://127.0.0.1:8080
not_saves: [POST /login]
screen:
  customer: {url: '/customers/(\d+)'}
  name: {role: heading}
oracles:
  - sql: {sqlite: records.db}
    table: notes
    added: {customer: "${{ params.customer }}", text: "${{ params.text }}", priority: "${{ params.priority }}"}
