// Each link calls next when it is over.
const timer = (ms, next) => setTimeout(next, ms);
const thread = (ms, next) => require('crypto').pbkdf2('a', 'b', ms * 300, 32, 'sha256', next);
const child = (ms, next) => require('child_process').execFile('sleep', [String(ms / 1000)], next);
const socket = (ms, next) => {
  const connection = require('net').connect(Number(process.env.API), '127.0.0.1', () => connection.write(ms + '\n'));
  connection.once('data', () => { connection.destroy(); next(); });
};
const say = text => process.stdout.write(text);

function run(ticks, onKey) {
  process.stdin.setRawMode(true);
  let n = 0;
  if (ticks) setInterval(() => say('\x1b7\x1b[9;1H' + '|/-\\'[n++ % 4] + '\x1b8'), 40);
  process.stdin.on('data', onKey);
  say('item\r\n');
}
