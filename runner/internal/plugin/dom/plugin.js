// The dom plug-in: assay's protocol on standard input and output, and input through Testing Library.
const userEvent = require('@testing-library/user-event').default;
const readline = require('node:readline');

const codes = { stale: 1, refused: 2, unreachable: 3, unsupported: 4 };
const refuse = (code, message) => { throw Object.assign(new Error(message), { rpcCode: code }); };
let page = null;

const ask = (name, ...args) => JSON.parse(page.probe.call(name, args));
const element = spot => page.probe.find(spot.ref) ?? refuse(codes.stale, 'it is no longer in the document');

function checked(answer) {
  if (answer.stale) refuse(codes.stale, 'it is no longer in the document');
  if (answer.refused) refuse(codes.refused, answer.refused);
  return answer;
}

// In user-event's syntax a brace or a bracket begins a key's name, unless it is doubled.
const keyOf = key => [...key].length === 1 ? key.replace(/[{[]/, '$&$&') : `{${key}}`;

async function holding(user, modifiers = [], work) {
  for (const modifier of modifiers) await user.keyboard(`{${modifier}>}`);
  await work();
  for (const modifier of modifiers) await user.keyboard(`{/${modifier}}`);
}

// jsdom keeps the entries of one document, and the page those of the documents before and after it.
async function traverse(by) {
  if (await page.movesWithinDocument(by)) return;
  if (page.forgotEntries) refuse(codes.unsupported, 'dom loses the history that a document made for itself, once it has left that document');
  await actions.navigate(null, { text: page.entries[page.entry + by] ?? refuse(codes.refused, "the tab's history has no page there"), by });
}

const actions = {
  navigate: (_, { text, by }) => page.load(text, undefined, by).catch(error => refuse(codes.unreachable, `${text}: ${error.cause?.message ?? error.message}`)),
  click: (user, { at, button, modifiers, times }) => holding(user, modifiers, () =>
    user.pointer({ target: element(at), keys: `[Mouse${button[0].toUpperCase()}${button.slice(1)}]`.repeat(times) })),
  hover: (user, { at }) => user.hover(element(at)),
  async press(user, { key, modifiers, shortcut }) {
    await holding(user, modifiers, () => user.keyboard(keyOf(key)));
    if (!ask('keyPrevented') && shortcut) await actions[shortcut]();
  },
  reload: () => actions.navigate(null, { text: page.window.location.href, by: 0 }),
  back: () => traverse(-1),
  forward: () => traverse(1),
  insert: (user, { text }) => user.paste(text),
  choose: (_, { at, to }) => checked(ask('choose', at.ref, to.ref)),
  async fill(user, { at, text = '' }) {
    if (checked(ask('clear', at.ref, text)).done) return;
    await (text ? user.paste(text) : user.clear(element(at)));
  },
};

// What jsdom skips without a word.
function skipped(document) {
  if (document.querySelector('script[type=module]')) return 'it has module scripts, which jsdom does not run';
  if (document.querySelector('template[shadowrootmode]')) return 'it has declarative shadow roots, which jsdom does not build';
  if (document.querySelector('meta[http-equiv=refresh i]')) return 'it has a refresh, which jsdom does not follow';
  const rule = misstyled(document, Array.from(document.styleSheets).flatMap(sheet => Array.from(sheet.cssRules)), false);
  if (rule) return `what it shows depends on CSS that jsdom does not apply, such as @media, @layer, :hover or ::after: ${rule.cssText.slice(0, 120)}`;
  return '';
}

const methods = {
  initialize: () => ({ protocol: 1, plane: 'D0', capabilities: ['pages', 'structure', 'selectors', 'network', 'console', 'typing', 'keyboard', 'pointer', 'history', 'storage'] }),
  open(settings) {
    process.env.TZ = settings.timezone;
    page = new Page(settings);
    if (settings.locale !== 'en-US') page.doubt("it formats numbers and dates only as en-US, and the case's locale is " + settings.locale);
  },
  observe({ selectors }) {
    const { frames, ...view } = ask('observe', selectors);
    page.loadImages();
    page.doubt(skipped(page.window.document));
    if (frames.length) view.partial = 'it has frames, which dom does not look into';
    // Until it has loaded, it is not known whether its scripts can be run.
    return { ...view, root: view.loading ? null : view.root, loading: view.loading || page.loading, unsound: page.unsound, requests: page.requests, console: page.console, overflow: page.overflow };
  },
  reach({ ref }) {
    for (let el = element({ ref }); el; el = el.parentElement) if (el.hasAttribute('inert')) return { obstacle: 'inert' };
    return page.window.getComputedStyle(element({ ref })).pointerEvents === 'none' ? { obstacle: 'not taking clicks' } : {};
  },
  async act(action) {
    if (!actions[action.kind]) refuse(codes.unsupported, `dom cannot ${action.kind}`);
    if (page.userFor !== page.window) [page.userFor, page.user] = [page.window, userEvent.setup({ document: page.window.document, delay: null, pointerEventsCheck: 0 })];
    const began = performance.now();
    await actions[action.kind](page.user, action);
    const ms = Math.round(performance.now() - began), phase = action.kind === 'navigate' ? 'navigation' : 'dispatch';
    return { diagnostics: { version: 1, total_ms: ms, phases: [{ phase, placement: 'plugin', outcome: 'ok', duration_ms: ms }] } };
  },
  close() {
    page.close();
    page = null;
  },
};

// A page's promises and callbacks end up in this process.
process.on('unhandledRejection', error => page?.thrown(error));
process.on('uncaughtException', error => page?.doubt(`jsdom failed: ${error}`));

(async () => {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    let answer;
    try {
      answer = { result: await (methods[method] ?? refuse(-32601, 'no such method'))(params) ?? {} };
    } catch (error) {
      answer = { error: { code: error.rpcCode ?? -32603, message: error.message } };
    }
    process.stdout.write(JSON.stringify({ jsonrpc: '2.0', id, ...answer }) + '\n');
  }
  process.exit(0);
})();
