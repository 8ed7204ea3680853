// Serves the back office and its API, and prints its address. The data is in db.json in the current folder.
//
//   node server.cjs build FOLDER
//   node server.cjs PORT FOLDER
const { writeFileSync } = require('node:fs');
const [port, built] = process.argv.slice(2);

if (port === 'build') {
  require('esbuild').buildSync({ entryPoints: [__dirname + '/app.jsx'], outdir: built, bundle: true, minify: true, jsx: 'automatic' });
  writeFileSync(built + '/index.html', '<!doctype html><meta charset="utf-8"><title>Back office</title><div id="root"></div><script src="/app.js"></script>');
} else {
  const jsonServer = require('json-server');
  const data = () => ({
    posts: ['Alpha', 'Beta', 'Gamma'].map((title, i) => ({ id: i + 1, title, status: 'draft', authorId: 1, pinned: false })),
    authors: [{ id: 1, name: 'Ada' }, { id: 2, name: 'Grace' }],
  });
  writeFileSync('db.json', JSON.stringify(data()));
  const api = jsonServer.router('db.json');
  const server = jsonServer.create()
    .get('/reset', (_, response) => { api.db.setState(data()).write(); response.end(); })
    .use(jsonServer.defaults({ static: built, logger: false }))
    .use('/api', api)
    .listen(Number(port), '127.0.0.1', () => console.log('http://127.0.0.1:' + server.address().port));
}
