# The server is found through ADMIN, as a test runs a copy of this folder.
timeout: 20s
pass_env: [ADMIN, BUILT]
services:
  app: {run: 'exec node "$ADMIN/server.cjs" $PORT "$BUILT"'}
trigger:
  url: http://127.0.0.1:${{ services.app.port }}/#/posts
