// One attempt's page in jsdom, with what jsdom lacks and most pages need: fetch, links and forms.
// Whatever else it cannot run makes the page unsound, and then no verdict rests on it.
const { JSDOM, VirtualConsole, CookieJar } = require('jsdom');
const { readFile } = require('node:fs/promises');
const { format } = require('node:util');

const mostLogged = 10000, mostRedirects = 20;

// The element under the pointer, by its document.
const hovered = new WeakMap();

class Page {
  requests = [];
  console = [];
  cookies = new CookieJar();
  stored = new Map();
  unsound = '';
  loading = false;
  entries = [];
  entry = -1;

  constructor(settings) {
    this.settings = settings;
    for (const [name, value] of Object.entries(settings.cookies ?? {})) this.cookies.setCookieSync(`${name}=${value}; Path=/`, settings.url);
    if (/^https?:/.test(settings.url)) {
      this.stored.set(new URL(settings.url).origin, { localStorage: Object.entries(settings.local_storage ?? {}), sessionStorage: Object.entries(settings.session_storage ?? {}) });
    }
    this.show('', 'about:blank', 'text/html');
  }

  append(log, entry) {
    if (log.length < mostLogged) log.push(entry);
    else this.overflow = true;
    return entry;
  }

  doubt(why) {
    this.unsound ||= why;
  }

  // An error of these kinds may come from something that jsdom lacks, and not from the page.
  thrown(error) {
    if (['ReferenceError', 'TypeError', 'SyntaxError', 'NotSupportedError'].includes(error?.name)) this.doubt(`a script threw ${error}, perhaps for want of a real browser`);
    this.append(this.console, { text: String(error), error: true });
  }

  // A fetch with the page's cookies, of which each hop is logged.
  async fetch(url, { method = 'GET', headers, body, signal } = {}) {
    method = method.toUpperCase();
    if (!/^https?:/.test(url)) return url.startsWith('file:') ? new Response(await readFile(new URL(url))) : fetch(url);
    for (let hop = 0; hop < mostRedirects; hop++) {
      const entry = this.append(this.requests, { method, url }), sent = new Headers(headers), cookie = this.cookies.getCookieStringSync(url);
      if (cookie) sent.set('cookie', cookie);
      sent.set('accept-language', this.settings.locale);
      try {
        const response = await fetch(url, { method, headers: sent, body, signal, redirect: 'manual' });
        entry.status = response.status;
        for (const line of response.headers.getSetCookie()) this.cookies.setCookieSync(line, url, { ignoreError: true });
        if (![301, 302, 303, 307, 308].includes(response.status) || !response.headers.has('location')) {
          await response.clone().arrayBuffer();
          return response;
        }
        url = new URL(response.headers.get('location'), url).href;
        if (response.status < 307) [method, body] = ['GET', undefined];
      } finally {
        entry.done = true;
      }
    }
    throw new TypeError('too many redirects');
  }

  // by says how far it moves in the history. Without it, the page is a new entry.
  async load(url, request, by) {
    this.loading = true;
    try {
      const response = await this.fetch(url, request);
      const address = response.url ? response.url + new URL(url).hash : url;
      if (response.status === 204 || this.closed) return;
      const content = Buffer.from(await response.arrayBuffer());
      if (this.entry >= 0) this.entries[this.entry] = this.window.location.href;
      this.forgotEntries ||= this.window.history.length > 1;
      this.entry += by ?? 1;
      if (by === undefined) this.entries.splice(this.entry, Infinity, address);
      this.show(content, address, response.headers.get('content-type') ?? 'text/html');
    } finally {
      this.loading = false;
    }
  }

  // jsdom moves in two tasks, and says nothing if there is no entry.
  async movesWithinDocument(by) {
    const position = () => this.probe.call('position', []), from = position();
    this.window.history.go(by);
    for (let task = 0; task < 3; task++) await new Promise(next => setTimeout(next, 1));
    return position() !== from;
  }

  follow(url, request) {
    this.load(url, request).catch(error => this.doubt(`it could not follow a link or form: ${error.cause ?? error}`));
  }

  // Logs what jsdom itself requests: scripts, style sheets and XMLHttpRequest.
  interceptor() {
    return dispatch => (options, handler) => {
      const entry = this.append(this.requests, { method: options.method, url: options.opaque?.url ?? String(options.origin) + options.path });
      const hooks = { onResponseStart: (_, status) => { entry.status = status; }, onResponseEnd: () => { entry.done = true; }, onResponseError: () => { entry.done = true; } };
      return dispatch(options, new Proxy(handler, {
        get: (target, name) => typeof target[name] !== 'function' ? target[name] : (...args) => {
          hooks[name]?.(...args);
          return target[name](...args);
        },
      }));
    };
  }

  listener() {
    const heard = new VirtualConsole();
    for (const level of ['log', 'info', 'debug', 'warn', 'error']) heard.on(level, (...words) => this.append(this.console, { text: format(...words), error: level === 'error' }));
    return heard.on('jsdomError', error => {
      if (error.type === 'resource-loading') this.doubt(error.message);
      else if (error.type === 'not-implemented' && !/scroll|focus/i.test(error.message)) this.doubt(`jsdom says: ${error.message}`);
    });
  }

  show(content, url, type) {
    this.leave();
    if (!/html/.test(type)) [content, type] = [`<pre>${String(content).replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</pre>`, 'text/html'];
    new JSDOM(content, {
      url, contentType: type, cookieJar: this.cookies, virtualConsole: this.listener(), runScripts: 'dangerously', pretendToBeVisual: true,
      resources: { interceptors: [this.interceptor()] }, beforeParse: window => this.enter(window),
    });
  }

  enter(window) {
    this.window = window;
    this.images = new Set();
    this.probe = installProbe(window, false);
    const { width, height, locale } = this.settings;
    Object.assign(window, { innerWidth: width, innerHeight: height, Headers, Response, TextEncoder, TextDecoder, structuredClone });
    window.Request = class extends Request {
      constructor(url, { signal, ...rest } = {}) {
        super(url instanceof Request ? url : new URL(url, window.document.baseURI), { ...rest, signal: ownSignal(signal) });
      }
    };
    Object.defineProperties(window.navigator, { language: { value: locale }, languages: { value: [locale] } });
    // jsdom would take a write to innerText for a property of the page's own.
    Object.defineProperty(window.HTMLElement.prototype, 'innerText', { get() { return this.textContent; }, set(text) { this.textContent = text; }, configurable: true });
    window.fetch = async (url, { body, signal, ...rest } = {}) => {
      if (url instanceof Request) {
        rest = { method: url.method, headers: url.headers, ...rest };
        body ??= url.body ? await url.arrayBuffer() : undefined;
        [url, signal] = [url.url, signal ?? url.signal];
      }
      if (body instanceof window.URLSearchParams) body = new URLSearchParams(String(body));
      if (body instanceof window.FormData) body = formOf(body);
      return this.fetch(new URL(url, window.document.baseURI).href, { ...rest, body, signal: ownSignal(signal) });
    };
    for (const [area, entries] of Object.entries(this.stored.get(window.origin) ?? {})) for (const [key, value] of entries) window[area].setItem(key, value);
    window.addEventListener('mouseover', event => hovered.set(window.document, event.target), true);
    for (const type of ['keydown', 'keypress', 'keyup']) window.addEventListener(type, addKeyCodes, true);
    window.addEventListener('error', event => this.thrown(event.error ?? event.message));
    // These run after the page's own listeners, also those that it adds to the window.
    const last = (type, listener) => window.addEventListener(type, () => window.addEventListener(type, listener, { once: true }), true);
    last('click', event => this.clicked(event));
    last('submit', event => this.submitted(event));
  }

  // jsdom loads no images, and a case may count their requests.
  loadImages() {
    for (const image of this.window.document.querySelectorAll('img[src]')) {
      if (/^https?:/.test(image.src) && !this.images.has(image.src)) this.fetch(image.src).catch(() => {});
      this.images.add(image.src);
    }
  }

  clicked(event) {
    const link = event.composedPath().find(el => el.localName === 'a' && el.href);
    if (!link || event.defaultPrevented || !/^(https?|file):/.test(link.href) || (link.hash && link.href.split('#')[0] === this.window.location.href.split('#')[0])) return;
    event.preventDefault();
    if ((link.target && link.target !== '_self') || link.hasAttribute('download')) this.doubt('a link opens another tab or a download');
    else this.follow(link.href);
  }

  submitted(event) {
    if (event.defaultPrevented) return;
    event.preventDefault();
    const form = event.target, setting = name => event.submitter?.getAttribute('form' + name) ?? form.getAttribute(name) ?? '';
    const fields = formOf(new this.window.FormData(form, event.submitter)), url = new URL(setting('action'), this.window.document.baseURI);
    if (setting('target') || setting('method') === 'dialog') return this.doubt('a form is sent to another tab, or closes a dialog');
    if (setting('method').toLowerCase() === 'post') return this.follow(url.href, { method: 'POST', body: setting('enctype').startsWith('multipart') ? fields : new URLSearchParams(fields) });
    url.search = new URLSearchParams(fields);
    this.follow(url.href);
  }

  leave() {
    if (this.window && this.window.origin !== 'null') {
      this.stored.set(this.window.origin, { localStorage: Object.entries(this.window.localStorage), sessionStorage: Object.entries(this.window.sessionStorage) });
    }
    this.window?.close();
  }

  close() {
    this.closed = true;
    this.leave();
  }
}

// Node takes no signal of jsdom's.
function ownSignal(signal) {
  const aborter = new AbortController();
  if (signal?.aborted) aborter.abort();
  signal?.addEventListener('abort', () => aborter.abort());
  return aborter.signal;
}

function formOf(fields) {
  const form = new FormData();
  for (const [name, value] of fields) form.append(name, typeof value === 'string' ? value : '');
  return form;
}

const keyCodes = {
  Backspace: 8, Tab: 9, Enter: 13, Shift: 16, Control: 17, Alt: 18, Escape: 27, PageUp: 33, PageDown: 34, End: 35, Home: 36,
  ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40, Insert: 45, Delete: 46, Meta: 91,
};
// The keys of a US keyboard that are not letters, by their code, without and with shift.
const marks = {
  32: '  ', 48: '0)', 49: '1!', 50: '2@', 51: '3#', 52: '4$', 53: '5%', 54: '6^', 55: '7&', 56: '8*', 57: '9(',
  186: ';:', 187: '=+', 188: ',<', 189: '-_', 190: '.>', 191: '/?', 192: '`~', 219: '[{', 220: '\\|', 221: ']}', 222: `'"`,
};

// Testing Library leaves out the old fields of a key event, which many libraries still read.
function addKeyCodes(event) {
  const key = event.key ?? '';
  let code = keyCodes[key] ?? Number(Object.keys(marks).find(number => key.length === 1 && marks[number].includes(key)) ?? 0);
  if (/^[a-z]$/i.test(key)) code = key.toUpperCase().charCodeAt(0);
  if (/^F\d+$/.test(key)) code = 111 + Number(key.slice(1));
  if (event.type === 'keypress' && key.length === 1) code = key.charCodeAt(0);
  if (event.keyCode || !code) return;
  const fields = { keyCode: code, which: code, charCode: event.type === 'keypress' ? code : 0 };
  for (const [name, value] of Object.entries(fields)) Reflect.defineProperty(event, name, { value, configurable: true });
}
