#!/usr/bin/env node
// Asks a helper for its version. The helper's output goes through a filter. FIXED=1 mends it.
const helper = require('child_process').spawn('bash', ['-c', 'exec > >(tr a-z A-Z); echo v2; exec >&-; uname > /dev/null']);
let said = '';
helper.stdout.on('data', data => said += data);
helper.on(process.env.FIXED ? 'close' : 'exit', () => console.log(`helper is at "${said.trim()}"`));
