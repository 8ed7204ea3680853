// Answers the next file chooser that a document opens. Until it is offered files, it changes nothing.
function offerFiles(window, files) {
  const outcome = {}, inputs = window.HTMLInputElement.prototype, undo = [];
  function answer(input) {
    undo.forEach(step => step());
    if (files.length > 1 && !input.multiple) {
      outcome.refused = 'its file chooser takes only one file';
      return;
    }
    const kinds = input.accept.toLowerCase().split(',').map(kind => kind.trim()).filter(Boolean);
    const fits = ({ name, type }, kind) => kind.startsWith('.') ? name.toLowerCase().endsWith(kind) : !type || kind === '*/*' || `${type};`.startsWith(kind.replace(/\*$|$/, end => end ? '' : ';'));
    const unfit = kinds.length > 0 && files.find(file => !kinds.some(kind => fits(file, kind)));
    if (unfit) {
      outcome.refused = `its file chooser takes only ${input.accept}, and not ${unfit.name}`;
      return;
    }
    const chosen = new window.DataTransfer();
    for (const { name, type, data } of files) {
      chosen.items.add(new window.File([Uint8Array.from(window.atob(data ?? ''), c => c.charCodeAt(0))], name, { type }));
    }
    window.setTimeout(() => {
      input.files = chosen.files;
      outcome.done = true;
      for (const type of ['input', 'change']) input.dispatchEvent(new window.Event(type, { bubbles: true, composed: type === 'input' }));
    });
  }
  const isChooser = el => el.localName === 'input' && el.type === 'file' && !el.disabled;
  function clicked(event) {
    const input = event.composedPath()[0];
    if (!isChooser(input) || event.defaultPrevented) return;
    event.preventDefault();
    answer(input);
  }
  window.addEventListener('click', clicked, true);
  undo.push(() => window.removeEventListener('click', clicked, true));
  // A field that is in no document, or in a shadow root, opens its chooser with no click that the window hears.
  for (const name of ['click', 'showPicker']) {
    const own = Object.getOwnPropertyDescriptor(inputs, name), original = inputs[name];
    inputs[name] = function (...args) {
      const heard = name === 'click' && this.getRootNode() === window.document;
      return isChooser(this) && !heard ? answer(this) : Reflect.apply(original, this, args);
    };
    undo.push(() => { if (own) Object.defineProperty(inputs, name, own); else delete inputs[name]; });
  }
  return { outcome, withdraw: () => undo.forEach(step => step()) };
}
