// The recorder's part of a document. It tells of each action, with the tree that it was done on.
(probe, report, selectors) => {
  const typedIn = el => el.isContentEditable || el.localName === 'textarea' || (el.localName === 'input' && !/^(checkbox|radio|button|submit|reset|image|file)$/.test(el.type));
  const keys = { Enter: 'enter', Escape: 'esc', ArrowDown: 'down', ArrowUp: 'up' };
  let entered = -Infinity;

  const look = () => JSON.parse(probe.call('observe', [selectors]));
  const timeOf = event => Math.floor(performance.timeOrigin + event.timeStamp);
  let at = 0;

  function tell(kind, el, value, view = look()) {
    const css = el?.id && el.getRootNode().querySelectorAll('#' + CSS.escape(el.id)).length === 1 ? '#' + CSS.escape(el.id) : '';
    const secret = el?.type === 'password';
    report(JSON.stringify({ kind, ref: el ? probe.refOf(el) : '', css, secret, value: secret ? '' : value, view, top: top === window, at }));
  }
  const on = (type, listener) => addEventListener(type, event => {
    at = timeOf(event);
    listener(event.composedPath()[0], event);
  }, true);

  // An address that differs only in its fragment loads no document. If no action has just been done, it was typed.
  navigation.addEventListener('navigate', event => {
    if (top !== window || !event.hashChange || event.navigationType === 'traverse' || (!event.userInitiated && timeOf(event) - at < 1000)) return;
    if (timeOf(event) - at >= 100) report(JSON.stringify({ kind: 'goto', address: event.destination.url, at: timeOf(event) }));
  });

  // A list that the page draws itself may open, and take its choice, as the button goes down. No click may follow.
  const withRole = (event, role) => event.composedPath().find(part => part.getAttribute?.('role') === role);
  let opened = null, told = false;
  function choose(option) {
    const view = look(), ref = probe.refOf(option);
    const find = node => node.ref === ref ? node : (node.children ?? []).reduce((found, child) => found ?? find(child), null);
    if (opened?.box.isConnected) tell('select', opened.box, find(view.root)?.name ?? '', opened.view);
    else tell('click', option, '', view);
    opened = null;
  }
  on('pointerdown', (_, event) => {
    const option = withRole(event, 'option'), box = withRole(event, 'combobox');
    told = event.isTrusted && Boolean(option ?? box);
    if (told && option) choose(option);
    else opened = told ? { box, view: look() } : null;
  });
  on('focusin', (_, event) => {
    const box = withRole(event, 'combobox');
    if (box && opened?.box !== box && box.getAttribute('aria-expanded') !== 'true') opened = { box, view: look() };
  });

  on('click', (el, event) => {
    const control = event.composedPath().find(part => part.matches?.('a[href], button, input, select, textarea, label, summary, [role], [onclick], [tabindex]')) ?? el;
    const field = control.control ?? control;
    if (told && event.detail > 0) return;
    // Enter in a field clicks the form's button, and a field tells of its own change.
    if (!event.isTrusted || (event.detail === 0 && event.timeStamp - entered < 100) || typedIn(field) || field.matches('select, [type=checkbox], [type=radio]')) return;
    tell('click', control);
  });
  on('input', el => {
    if (typedIn(el)) tell('fill', el, el.isContentEditable ? el.innerText : el.value);
  });
  on('change', el => {
    if (el.localName === 'select') tell('select', el, el.selectedOptions[0]?.label.trim() ?? '');
    else if (el.type === 'checkbox' || el.type === 'radio') tell('check', el, String(el.checked));
  });
  on('keydown', (el, event) => {
    if (event.isTrusted && event.key === 'Enter' && withRole(event, 'option')) {
      entered = event.timeStamp;
      return choose(withRole(event, 'option'));
    }
    if (!event.isTrusted || !Object.hasOwn(keys, event.key) || (event.key !== 'Escape' && !(typedIn(el) && el.localName === 'input'))) return;
    if (event.key === 'Enter') entered = event.timeStamp;
    tell('press', null, keys[event.key]);
  });
}
