// A scripted agent on Playwright. It starts a Chromium, prints its debugging address, and then runs
// each line of its input as the body of an async function, and prints the result as JSON.
//
//   node agent.cjs CHROMIUM PROFILE [FLAG…]
const { chromium } = require('playwright-core');
const [executablePath, profile, ...flags] = process.argv.slice(2);

(async () => {
  const context = await chromium.launchPersistentContext(profile, { executablePath, args: ['--remote-debugging-port=0', '--disable-quic', ...flags] });
  const page = context.pages()[0] ?? await context.newPage();
  async function fillIn(address) {
    await page.goto(address);
    await page.getByRole('listitem').first().waitFor();
    await page.getByLabel('Note').fill('Call back on Monday');
    await page.getByLabel('Priority').selectOption('High');
  }
  async function save() {
    await page.getByRole('button', { name: 'Save' }).click();
    return page.getByRole('status').filter({ hasText: /./ }).textContent();
  }
  console.log('127.0.0.1:' + require('node:fs').readFileSync(profile + '/DevToolsActivePort', 'utf8').split('\n')[0]);
  const AsyncFunction = save.constructor;
  for await (const line of require('node:readline').createInterface({ input: process.stdin })) {
    const result = await new AsyncFunction('context', 'page', 'fillIn', 'save', line)(context, page, fillIn, save).catch(error => 'error: ' + error.message);
    console.log(JSON.stringify(String(result ?? '')));
  }
  await context.close().catch(() => { /* a signal has closed it */ });
})();
