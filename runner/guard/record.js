// The recorder's part of a document. It tells of each action, with the tree that it was done on.
(probe, report) => {
  const typedIn = el => el.isContentEditable || el.localName === 'textarea' || (el.localName === 'input' && !/^(checkbox|radio|button|submit|reset|image|file)$/.test(el.type));
  const keys = { Enter: 'enter', Escape: 'esc', ArrowDown: 'down', ArrowUp: 'up' };
  let entered = -Infinity;

  function tell(kind, el, value) {
    const view = JSON.parse(probe.call('observe', [[]]));
    const css = el?.id && el.getRootNode().querySelectorAll('#' + CSS.escape(el.id)).length === 1 ? '#' + CSS.escape(el.id) : '';
    const secret = el?.type === 'password';
    report(JSON.stringify({ kind, ref: el ? probe.refOf(el) : '', css, secret, value: secret ? '' : value, view, top: top === window, at: Date.now() }));
  }
  const on = (type, listener) => addEventListener(type, event => listener(event.composedPath()[0], event), true);

  on('click', (el, event) => {
    const control = event.composedPath().find(part => part.matches?.('a[href], button, input, select, textarea, label, summary, [role], [onclick], [tabindex]')) ?? el;
    const field = control.control ?? control;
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
    if (!event.isTrusted || !Object.hasOwn(keys, event.key) || (event.key !== 'Escape' && !(typedIn(el) && el.localName === 'input'))) return;
    if (event.key === 'Enter') entered = event.timeStamp;
    tell('press', null, keys[event.key]);
  });
}
