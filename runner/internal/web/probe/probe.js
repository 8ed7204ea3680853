// The part of assay that runs inside a document. It reads, and prepares for input that the
// browser then gives; it never waits or judges. Every adapter for pages uses it, so that they
// all see the same tree.
function installProbe(window, layout, passive) {
  const key = Symbol.for('assay.probe');
  if (window[key]) return window[key];
  const activity = watchActivity(window, passive);
  const stringify = JSON.stringify, computedStyle = window.getComputedStyle.bind(window);
  const token = Math.random().toString(36).slice(2, 8), refs = new WeakMap();
  let serial = 0, elements = new Map(), styles = new Map(), calming = null, offer = null;

  const tools = {
    layout,
    refOf(el) {
      if (!refs.has(el)) refs.set(el, `${token}:${++serial}`);
      elements.set(refs.get(el), el);
      return refs.get(el);
    },
    styleOf(el) {
      if (!styles.has(el)) styles.set(el, computedStyle(el));
      return styles.get(el);
    },
    // Children as they are drawn: through shadow roots and slots.
    childrenOf(el) {
      const assigned = el.localName === 'slot' ? el.assignedNodes?.() : null;
      return assigned?.length ? assigned : (activity.shadowOf(el) ?? el).childNodes;
    },
    // Text that a style sheet puts in, less the private characters of icon fonts.
    generatedText(el, pseudo) {
      const style = layout ? computedStyle(el, pseudo) : null;
      if (!style || style.content === 'none' || style.display === 'none' || style.visibility === 'hidden' || style.opacity === '0') return '';
      return Array.from(style.content.replace(/url\(".*?"\)| \/ .*/g, '').matchAll(/"((?:[^"\\]|\\.)*)"|attr\(([\w-]+)\)/g),
        ([, text, attribute]) => text?.replace(/\\a ?/g, ' ').replace(/\\(.)/g, '$1') ?? el.getAttribute(attribute) ?? '').join('').replace(/\p{Co}/gu, '');
    },
  };
  tools.aria = makeAria(window, tools);

  const find = ref => { const el = elements.get(ref); return el?.isConnected && el.ownerDocument === window.document ? el : null; };
  const parentOf = el => el.assignedSlot ?? el.parentElement ?? el.getRootNode().host;
  const inside = (el, ancestor) => { while (el && el !== ancestor) el = parentOf(el); return Boolean(el); };
  const tagOf = el => `<${el.localName}${el.id ? '#' + el.id : ''}${el.classList[0] ? '.' + el.classList[0] : ''}>`;

  function elementAt(x, y) {
    let hit = window.document.elementFromPoint(x, y);
    for (let deeper; (deeper = hit && activity.shadowOf(hit)?.elementFromPoint(x, y)) && deeper !== hit;) hit = deeper;
    return hit;
  }

  function obstacleAt(el, x, y) {
    const hit = elementAt(x, y);
    if (!hit) return 'outside what can be scrolled into sight';
    if (inside(hit, el) || (hit.closest('label')?.control === el && !hit.closest('a[href], button'))) return '';
    if (!inside(el, hit)) return 'covered by ' + tagOf(hit);
    return activity.shadowOf(hit) || hit.closest('a[href], button, label, summary') ? '' : 'not taking clicks, which go to ' + tagOf(hit);
  }

  // The middle of an element, or failing that another part of it or of its label.
  function spotOn(el) {
    let first = null;
    for (const part of [el, ...(el.type === 'checkbox' || el.type === 'radio' ? el.labels : [])]) {
      for (const rect of part.getClientRects()) {
        const left = Math.max(rect.left, 0), top = Math.max(rect.top, 0);
        const width = Math.min(rect.right, window.visualViewport.width) - left, height = Math.min(rect.bottom, window.visualViewport.height) - top;
        for (const [across, down] of width >= 1 && height >= 1 ? [[0.5, 0.5], [0.2, 0.5], [0.8, 0.5], [0.5, 0.2], [0.5, 0.8]] : []) {
          const x = Math.floor(left + width * across), y = Math.floor(top + height * down);
          const found = { spot: { x, y }, obstacle: obstacleAt(el, x, y) };
          if (!found.obstacle) return found;
          first ??= found;
        }
      }
    }
    return first ?? { spot: { x: 0, y: 0 }, obstacle: 'outside what can be scrolled into sight' };
  }

  // Something sticky may cover the middle, so the edges are tried too.
  function reveal(el, clear) {
    for (const [block, inline] of [['center', 'center'], ['end', 'end'], ['start', 'start'], ['end', 'start'], ['start', 'end'], ['center', 'center']]) {
      el.scrollIntoView({ block, inline, behavior: 'instant' });
      if (clear()) return;
    }
  }
  const motion = el => ({ restless: activity.restless(), moving: activity.moving().some(animated => inside(el, animated)) });
  const announce = el => { for (const type of ['input', 'change']) el.dispatchEvent(new window.Event(type, { bubbles: true, composed: type === 'input' })); };

  // These take an element by its ref, and answer {stale: true} if it has gone.
  const onElement = {
    reach(el, mayScroll) {
      if (!layout) return {};
      if (!mayScroll || !spotOn(el).obstacle) return { ...spotOn(el), ...motion(el) };
      reveal(el, () => !spotOn(el).obstacle);
      return { ...spotOn(el), ...motion(el), restless: true };
    },
    // Carries a spot inside a frame out to the document that holds the frame.
    through(el, x, y, mayScroll) {
      const place = () => {
        const corner = frameCorner(el, computedStyle(el), el.getBoundingClientRect()), spot = { x: corner.x + x, y: corner.y + y };
        return { spot, obstacle: obstacleAt(el, spot.x, spot.y), ...motion(el), restless: true };
      };
      if (mayScroll && place().obstacle) reveal(el, () => !place().obstacle);
      return place();
    },
    // Selects what a field holds, so that input replaces it. A field that takes no typing is set.
    clear(el, text) {
      el.focus();
      if (el.localName === 'input' && /^(color|date|datetime-local|month|range|time|week)$/.test(el.type)) {
        const before = el.value, set = value => Object.getOwnPropertyDescriptor(window.HTMLInputElement.prototype, 'value').set.call(el, value);
        set(text);
        if (el.value !== (el.type === 'color' ? text.toLowerCase() : text)) {
          set(before);
          return { refused: `a ${el.type} field does not take this value` };
        }
        announce(el);
        return { done: true };
      }
      if (el.type === 'number' && text.trim() && Number.isNaN(Number(text))) return { refused: 'a number field does not take this value' };
      if (el.localName === 'input' || el.localName === 'textarea') el.select();
      else if (tools.aria.isEditor(el)) window.getSelection().selectAllChildren(el);
      else return { refused: `${tagOf(el)} is not a field that can be typed into` };
      return el.getRootNode().activeElement === el ? {} : { refused: 'it does not keep the focus' };
    },
    // Firefox may drop a frame's own request for the focus, so the document around it asks too.
    holdsFocus(el) {
      if (el.getRootNode().activeElement === el) return { done: true };
      el.focus({ preventScroll: true });
      return {};
    },
    offerFiles(_, files) {
      offer?.withdraw();
      offer = offerFiles(window, files);
      return {};
    },
    choose(el, optionRef) {
      const option = find(optionRef);
      if (!option) return { stale: true };
      if (el.localName !== 'select') return { refused: `${tagOf(el)} is not a <select>; click it, and then its option` };
      el.focus();
      option.selected = true;
      announce(el);
      return {};
    },
  };

  const onDocument = {
    observe(selectors) {
      elements = new Map();
      const view = readTree(window, tools, selectors);
      styles = new Map();
      return { ...view, url: window.location.href, title: window.document.title, loading: activity.loading(), pending: activity.pending(), later: activity.later() };
    },
    // Hides the caret for a picture, without touching the document.
    calm(on) {
      const others = Array.from(window.document.adoptedStyleSheets).filter(sheet => sheet !== calming);
      calming = new window.CSSStyleSheet();
      calming.replaceSync('* { caret-color: transparent !important }');
      window.document.adoptedStyleSheets = on ? [...others, calming] : others;
      return {};
    },
    dragging: activity.dragging,
    keyPrevented: activity.keyPrevented,
    filesTaken: () => offer?.outcome ?? { stale: true },
    // An entry of the history may be a frame's, so the marks of those that can be read are taken in.
    position() {
      const ofFrame = frame => { try { return frame[key]?.call('position', []); } catch { return ''; } };
      return {
        mark: [token, activity.moves(), ...Array.from({ length: window.frames.length }, (_, i) => ofFrame(window.frames[i]))].join(),
        broken: /^(chrome-error:|about:neterror)/.test(window.document.documentURI),
      };
    },
    remove() {
      offer?.withdraw();
      activity.stop();
      delete window[key];
      return {};
    },
  };

  const probe = {
    find,
    refOf: tools.refOf,
    call(name, args) {
      const el = onElement[name] && find(args[0]);
      const answer = onDocument[name]?.(...args) ?? (el ? onElement[name](el, ...args.slice(1)) : { stale: true });
      return stringify(answer);
    },
  };
  Object.defineProperty(window, key, { value: probe, configurable: true });
  return probe;
}
