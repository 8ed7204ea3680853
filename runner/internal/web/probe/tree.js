// Reads a document into the tree that backend.Node describes. With layout it keeps only what a
// person could see, by scrolling if need be; without, what styles do not plainly hide.
function readTree(window, { layout, aria, childrenOf, styleOf, generatedText, refOf }, selectors) {
  const mostNodes = 50000, mostHidden = 20000;
  const document = window.document;
  const skipped = new Set(['head', 'script', 'style', 'template', 'noscript', 'datalist']);
  const opaque = new Set(['textarea', 'input', 'iframe', 'frame', 'canvas', 'video', 'audio', 'progress', 'meter']);
  const range = layout ? document.createRange() : null;
  const anywhere = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity }, nowhere = { left: 0, top: 0, right: 0, bottom: 0 };
  const inSight = { left: 0, top: 0, right: window.visualViewport?.width, bottom: window.visualViewport?.height };
  const result = { hidden: '', invalid: [], frames: [] };
  let nodes = 0, focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;

  selectors.forEach((selector, i) => {
    try { document.createDocumentFragment().querySelector(selector); } catch { result.invalid.push(i); }
  });

  const within = (a, b) => ({ left: Math.max(a.left, b.left), top: Math.max(a.top, b.top), right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom) });
  const boxOf = r => ({ x: r.left, y: r.top, w: r.width, h: r.height });
  const larger = (r, least) => r.right - r.left > least && r.bottom - r.top > least;
  const hide = node => { if (result.hidden.length < mostHidden) result.hidden += ' ' + node.textContent.slice(0, mostHidden); };
  const clear = colour => /^rgba\(.*, 0\)$/.test(colour);

  // What an element leaves visible of its contents. What can be scrolled to counts.
  function clipOf(el, style, rect, clip) {
    if (el === document.documentElement || el === document.body || style.display === 'inline' || style.display === 'contents') return clip;
    if (style.overflowX === 'visible' && style.overflowY === 'visible') return clip;
    const shown = within(rect, clip);
    if (!larger(shown, 1)) return nowhere;
    const bounds = (overflow, from, to) => {
      const source = overflow === 'visible' ? clip : overflow === 'hidden' || overflow === 'clip' ? shown : anywhere;
      return { [from]: source[from], [to]: source[to] };
    };
    return { ...bounds(style.overflowX, 'left', 'right'), ...bounds(style.overflowY, 'top', 'bottom') };
  }

  function text(node, style, around) {
    const kept = /^pre|break-spaces/.test(style.whiteSpace) ? node.data : node.data.replace(/\s+/g, ' ');
    if (!kept.trim()) return kept ? [{ text: kept }] : [];
    let shown = around.shown && !around.unseen, rect;
    if (shown && layout) {
      range.selectNodeContents(node);
      shown = larger(within(rect = range.getBoundingClientRect(), around.clip), 1) && !(clear(style.color) && style.backgroundClip !== 'text');
    }
    if (!shown) hide(node);
    return shown ? [{ text: kept, box: rect && boxOf(rect) }] : [];
  }

  function describe(el, node, around) {
    const role = around.unnamed ? '' : aria.roleOf(el);
    const state = name => el.getAttribute('aria-' + name);
    const labels = aria.labelsOf(el), value = aria.valueOf(el, role);
    if (role) Object.assign(node, { role }, aria.namesOf(el));
    if (/^(combobox|listbox)$/.test(role) && el.localName !== 'select' && !el.list) node.scripted = true;
    if (labels.length) node.labels = labels;
    if (value !== undefined) Object.assign(node, { value, password: el.type === 'password' || undefined });
    if (el.localName === 'input' && (el.type === 'checkbox' || el.type === 'radio')) node.checked = el.indeterminate ? 'mixed' : String(el.checked);
    else if (/^(checkbox|radio|switch|menuitemcheckbox|menuitemradio)$/.test(role)) node.checked = ['true', 'mixed'].includes(state('checked')) ? state('checked') : 'false';
    if (around.disabled) node.disabled = true;
    if (el.readOnly === true || state('readonly') === 'true') node.readonly = true;
    if (el === focused && el !== document.body) node.focused = true;
    if ((el.localName === 'option' && el.selected) || state('selected') === 'true' || state('pressed') === 'true') node.selected = true;
    if (state('expanded') === 'true' || (el.localName === 'summary' && el.parentElement?.open)) node.expanded = true;
    if (role === 'heading') node.level = Math.trunc(state('level')) || Number(el.localName[1]) || 2;
  }

  function contents(el, style, around) {
    if (el.localName === 'select') {
      return Array.from(el.options).filter(option => !option.hidden).map(option => {
        const node = { ref: refOf(option) };
        describe(option, node, { ...around, disabled: option.matches(':disabled') });
        return node;
      });
    }
    const seen = made => made && around.shown && !around.unseen && (!layout || larger(around.clip, 1)) ? [{ text: made }] : [];
    if (opaque.has(el.localName) || aria.isEditor(el)) return seen(aria.captionOf(el));
    const children = seen(generatedText(el, '::before'));
    const closed = (el.localName === 'details' && !el.open) || style.contentVisibility === 'hidden';
    for (const child of childrenOf(el)) {
      if (closed && child.localName !== 'summary') hide(child);
      else if (child.nodeType === 3) children.push(...text(child, style, around));
      else if (child.nodeType === 1) for (const node of element(child, around)) children.push(node);
    }
    return children.concat(seen(generatedText(el, '::after')));
  }

  function surroundings(el, style, rect, outer) {
    const around = {
      ...outer,
      shown: style.visibility !== 'hidden' && style.visibility !== 'collapse',
      unseen: outer.unseen || style.opacity === '0',
      unnamed: outer.unnamed || el.getAttribute('aria-hidden') === 'true',
      disabled: outer.disabled || el.getAttribute('aria-disabled') === 'true' || (el.localName !== 'fieldset' && el.matches(':disabled')),
    };
    if (!layout) return around;
    around.own = { fixed: outer.fixedClip, absolute: outer.absoluteClip }[style.position] ?? outer.clip;
    if (/^rect\([01]px,? [01]px,? [01]px,? [01]px\)$/.test(style.clip) || /^inset\((50|100)%\)$/.test(style.clipPath)) around.own = nowhere;
    around.clip = clipOf(el, style, rect, around.own);
    if (style.transform !== 'none') around.fixedClip = around.clip;
    if (style.transform !== 'none' || style.position !== 'static') around.absoluteClip = around.clip;
    return around;
  }

  function element(el, outer) {
    if (skipped.has(el.localName)) return [];
    if (el.localName === 'br') return [{ text: '\n' }];
    if (++nodes > mostNodes) {
      result.partial = `it has over ${mostNodes} elements`;
      return [];
    }
    const style = styleOf(el);
    if (style.display === 'none') {
      hide(el);
      return [];
    }
    const rect = layout ? el.getBoundingClientRect() : nowhere;
    const around = surroundings(el, style, rect, outer);
    const children = contents(el, style, around);
    // A box that is drawn by its label is still there to be ticked.
    const drawnByLabel = (el.type === 'checkbox' || el.type === 'radio') && !outer.unseen && el.labels?.length > 0 && (!layout || larger(outer.clip, 1));
    const shown = around.shown && (drawnByLabel || (!around.unseen && (!layout || larger(within(rect, around.own), el.localName === 'hr' ? 0 : 1))));
    const filled = el.localName !== 'select' && children.some(child => child.ref || child.text.trim());
    const block = !/^(inline|contents|table-cell|$)/.test(style.display);
    if (!shown && !filled) return children.length || block ? [{ text: block ? '\n' : ' ' }] : [];

    const node = { ref: refOf(el), block: block || undefined };
    describe(el, node, around);
    const matches = selectors.flatMap((selector, i) => !result.invalid.includes(i) && el.matches(selector) ? [i] : []);
    if (matches.length) node.matches = matches;
    for (const i of matches) {
      const name = /^\[([\w-]+)\]$/.exec(selectors[i])?.[1];
      if (name) node.attributes = { ...node.attributes, [name]: el.getAttribute(name) };
    }
    if (!node.role && !node.matches && !node.labels && node.value === undefined && !filled) return [{ text: block ? '\n' : children.length ? ' ' : '' }];
    if (layout) node.box = boxOf(rect);
    if (el.localName === 'iframe' || el.localName === 'frame') result.frames.push({ ref: node.ref, ...frameCorner(el, style, rect) });
    if (children.length) node.children = children;
    return style.display === 'table-cell' || node.role === 'button' ? [{ text: ' ' }, node, { text: ' ' }] : [node];
  }

  const root = document.documentElement;
  if (root) {
    const page = { ...anywhere, top: -window.scrollY, left: styleOf(root).direction === 'rtl' ? -Infinity : -window.scrollX };
    result.root = { children: element(root, { clip: page, absoluteClip: page, fixedClip: inSight }) };
  }
  return result;
}

// Where the document inside a frame begins.
function frameCorner(el, style, rect) {
  return { x: rect.left + el.clientLeft + (parseFloat(style.paddingLeft) || 0), y: rect.top + el.clientTop + (parseFloat(style.paddingTop) || 0) };
}
