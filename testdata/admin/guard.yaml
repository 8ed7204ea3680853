origin: http://127.0.0.1:8080
not_saves: [POST /stats]
screen:
  post: {url: '#/posts/(\d+)'}
reset: [[curl, -fsS, "http://127.0.0.1:8080/reset"]]
oracles:
  - http: http://127.0.0.1:8080/api/posts/${{ params.post }}
    has: {title: "${{ params.title }}", status: "${{ params.status }}"}
