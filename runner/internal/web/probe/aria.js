// Roles and accessible names, after HTML-AAM and the Accessible Name and Description Computation.
function makeAria(window, { childrenOf, styleOf, generatedText }) {
  const words = text => new Set(text.split(/\s+/));
  const tagRoles = {
    article: 'article', aside: 'complementary', blockquote: 'blockquote', button: 'button', canvas: 'canvas', caption: 'caption',
    code: 'code', dd: 'definition', details: 'group', dialog: 'dialog', dt: 'term', fieldset: 'group', figure: 'figure', form: 'form',
    frame: 'iframe', hr: 'separator', iframe: 'iframe', li: 'listitem', main: 'main', math: 'math', menu: 'list', meter: 'meter',
    nav: 'navigation', ol: 'list', optgroup: 'group', option: 'option', output: 'status', p: 'paragraph', progress: 'progressbar',
    search: 'search', summary: 'button', table: 'table', td: 'cell', textarea: 'textbox', tr: 'row', ul: 'list',
  };
  const inputRoles = {
    button: 'button', checkbox: 'checkbox', file: 'button', hidden: '', image: 'button', number: 'spinbutton', radio: 'radio',
    range: 'slider', reset: 'button', search: 'searchbox', submit: 'button',
  };
  const namedByContent = words(`button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio
    option radio row rowheader switch tab tooltip treeitem`);
  const valued = words('textbox searchbox spinbutton slider combobox');
  const aliases = { none: '', presentation: '', generic: '', image: 'img' };

  const squeeze = text => text.replace(/\s+/g, ' ').trim();
  const plain = text => squeeze(text.replace(/[\u200b\u00ad]/g, ''));
  const isEditor = el => ['', 'true', 'plaintext-only'].includes(el.getAttribute('contenteditable'));

  function implicitRole(el) {
    const tag = el.localName;
    if (/^h[1-6]$/.test(tag)) return 'heading';
    switch (tag) {
      case 'a': case 'area': return el.hasAttribute('href') ? 'link' : '';
      case 'img': return el.getAttribute('alt') === '' && !el.hasAttribute('aria-label') ? '' : 'img';
      case 'svg': return el.hasAttribute('aria-label') || el.querySelector(':scope > title') ? 'img' : '';
      case 'input': return el.list && !['range', 'color'].includes(el.type) ? 'combobox' : inputRoles[el.type] ?? 'textbox';
      case 'select': return el.multiple || el.size > 1 ? 'listbox' : 'combobox';
      case 'section': return el.hasAttribute('aria-label') || el.hasAttribute('aria-labelledby') ? 'region' : '';
      case 'th': return el.scope === 'row' || (el.scope !== 'col' && el.parentElement?.querySelector(':scope > td')) ? 'rowheader' : 'columnheader';
      case 'header': case 'footer':
        if (el.parentElement?.closest('article, aside, main, nav, section')) return '';
        return tag === 'header' ? 'banner' : 'contentinfo';
    }
    return isEditor(el) ? 'textbox' : Object.hasOwn(tagRoles, tag) ? tagRoles[tag] : '';
  }

  function roleOf(el) {
    const written = el.getAttribute('role')?.trim().toLowerCase().split(/\s+/)[0];
    if (!written) return implicitRole(el);
    return Object.hasOwn(aliases, written) ? aliases[written] : written;
  }

  // What a field holds, or undefined for an element that is not one.
  function valueOf(el, role) {
    if (el.localName === 'select') return Array.from(el.selectedOptions, option => squeeze(option.label)).join(', ');
    if (el.localName === 'textarea') return el.value;
    if (el.localName === 'input') return valued.has(implicitRole(el)) ? el.value : undefined;
    if (isEditor(el)) return (el.innerText ?? el.textContent).replace(/\n$/, '').replaceAll('\u00a0', ' ');
    if (el.localName === 'progress' || el.localName === 'meter') return String(el.value);
    return (role && (el.getAttribute('aria-valuetext') ?? el.getAttribute('aria-valuenow'))) || undefined;
  }

  // What an input that is a button has written on it.
  function captionOf(el) {
    if (el.localName !== 'input' || !['button', 'submit', 'reset'].includes(el.type)) return '';
    return el.value || { submit: 'Submit', reset: 'Reset' }[el.type] || '';
  }

  const referenced = el => (el.getAttribute('aria-labelledby') ?? '').split(/\s+/)
    .map(id => id && el.getRootNode().getElementById?.(id)).filter(Boolean);

  const unstyled = el => styleOf(el).display === 'none' || styleOf(el).visibility === 'hidden';
  const hides = el => el.getAttribute('aria-hidden') === 'true' || unstyled(el);

  // A label that is hidden still names its field, with all that is in it. For baselines of format version 1, only
  // one that aria-labelledby names does, and only if its own style hides it.
  function labelText(label, walk, formerly) {
    let hidden = false;
    for (let el = label; el && !hidden && !el.contains(walk.owner); el = el.parentElement) hidden = hides(el);
    if (hidden !== formerly) walk.notes.differs = true;
    return textOf(label, { ...walk, hiddenToo: walk.former ? formerly : hidden || formerly });
  }

  // walk holds the element being named, those passed on the way, and how this one was reached.
  function textOf(el, walk) {
    if (walk.seen.has(el)) return '';
    if (hides(el) && !walk.hiddenToo && el !== walk.owner) return '';
    if (!walk.referenced) {
      const text = labelledBy(el, walk);
      if (text) return text;
    }
    walk.seen.add(el);
    const role = roleOf(el);
    if (el !== walk.owner && valued.has(role)) return el.type === 'password' ? '' : valueOf(el, role) ?? el.textContent;
    const own = el.getAttribute('aria-label')?.trim() || nativeName(el, walk);
    if (own) return own;
    const content = el !== walk.owner || walk.referenced || namedByContent.has(role) ? contentOf(el, walk) : '';
    return content.trim() ? content : el.getAttribute('title') || el.getAttribute('placeholder') || content;
  }

  const labelledBy = (el, walk) => squeeze(referenced(el).map(label => labelText(label, { ...walk, referenced: true }, unstyled(label))).join(' '));

  function nativeName(el, walk) {
    const labels = Array.from(el.labels ?? [], label => labelText(label, walk, Boolean(walk.hiddenToo))).join(' ').trim();
    if (labels) return labels;
    if (el.localName === 'img' || el.localName === 'area' || (el.localName === 'input' && el.type === 'image')) return el.getAttribute('alt');
    if (el.localName === 'option' || el.localName === 'optgroup') return el.label;
    const part = { fieldset: 'legend', table: 'caption', figure: 'figcaption', svg: 'title' }[el.localName];
    const child = typeof part === 'string' && Array.from(el.children).find(c => c.localName === part);
    if (child) return part === 'title' ? child.textContent : textOf(child, walk);
    return captionOf(el);
  }

  function contentOf(el, walk) {
    let text = generatedText(el, '::before');
    for (const child of childrenOf(el)) {
      if (child.nodeType === 3) {
        text += child.data;
      } else if (child.nodeType === 1 && child.localName !== 'script' && child.localName !== 'style') {
        const apart = child.localName === 'br' || !['', 'inline', 'contents'].includes(styleOf(child).display);
        text += apart ? ` ${textOf(child, walk)} ` : textOf(child, walk);
      }
    }
    return text + generatedText(el, '::after');
  }

  const walkFrom = (owner, ...seen) => ({ owner, seen: new Set(seen), notes: {} });

  function namesOf(el) {
    const walk = walkFrom(el), written = squeeze(textOf(el, walk)), name = plain(written);
    const former = walk.notes.differs ? squeeze(textOf(el, { ...walkFrom(el), former: true })) : written;
    return { name: name || undefined, former_name: former === name ? undefined : former };
  }

  function labelsOf(el) {
    const labels = Array.from(el.labels ?? [], label => labelText(label, walkFrom(el, el), false));
    return [...labels, el.getAttribute('aria-label') ?? '', labelledBy(el, walkFrom(el))].map(plain).filter(Boolean);
  }

  return { roleOf, namesOf, labelsOf, valueOf, captionOf, isEditor };
}
