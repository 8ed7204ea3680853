// Follows what a page has set going, so that one that is about to change is not taken for settled.
// The functions that it wraps behave as before; a passive probe wraps none.
function watchActivity(window, passive) {
  const shortTimer = 1000, longTimer = 30000, longestChain = 3, longestLeaving = 1000;
  const timers = new Set(), later = new Map(), intervals = new Set(), frames = new Set(), closedRoots = new WeakMap();
  const now = window.performance.now.bind(window.performance);
  const undo = [];
  let chain = 0, chainBegan = null, hadInput = false, leftAt = -Infinity;

  function wrap(owner, name, apply, construct) {
    const original = owner[name];
    if (passive || typeof original !== 'function') return;
    const wrapped = owner[name] = new Proxy(original, { apply, construct });
    undo.push(() => { if (owner[name] === wrapped) owner[name] = original; });
  }

  // A ticker that was started after input may be counting down to something. One that came with the page is not.
  const beginning = () => hadInput ? now() : -Infinity, shortestTick = 100;
  const noteCountdown = (id, delay, began) => { if (delay >= shortestTick && delay <= longTimer && began + longTimer > now()) later.set(id, began + longTimer); };

  // A timer that keeps setting itself again is a loop, and is not waited for.
  wrap(window, 'setTimeout', (set, self, [callback, ...rest]) => {
    if (typeof callback !== 'function' || rest[0] > shortTimer) {
      const id = Reflect.apply(set, self, [callback, ...rest]);
      if (rest[0] > shortTimer && rest[0] <= longTimer) later.set(id, now() + Number(rest[0]));
      return id;
    }
    const depth = chain + 1, began = chainBegan ?? beginning();
    const id = Reflect.apply(set, self, [function (...args) {
      timers.delete(id);
      intervals.delete(id);
      later.delete(id);
      [chain, chainBegan] = [depth, began];
      try { return Reflect.apply(callback, this, args); } finally { [chain, chainBegan] = [0, null]; }
    }, ...rest]);
    noteCountdown(id, rest[0], began);
    (depth > longestChain ? intervals : timers).add(id);
    return id;
  });
  wrap(window, 'setInterval', (set, self, args) => {
    const id = Reflect.apply(set, self, args);
    intervals.add(id);
    noteCountdown(id, args[1], beginning());
    return id;
  });
  for (const name of ['clearTimeout', 'clearInterval']) {
    wrap(window, name, (clear, self, args) => {
      timers.delete(args[0]);
      later.delete(args[0]);
      intervals.delete(args[0]);
      return Reflect.apply(clear, self, args);
    });
  }
  wrap(window, 'requestAnimationFrame', (request, self, [callback]) => {
    if (typeof callback !== 'function') return Reflect.apply(request, self, [callback]);
    const id = Reflect.apply(request, self, [time => { frames.delete(id); callback(time); }]);
    frames.add(id);
    return id;
  });
  wrap(window, 'cancelAnimationFrame', (cancel, self, args) => {
    frames.delete(args[0]);
    return Reflect.apply(cancel, self, args);
  });
  // What a worker will do cannot be seen, so it is given time to start.
  let workerAt = -Infinity;
  wrap(window, 'Worker', undefined, (...call) => {
    workerAt = now();
    return Reflect.construct(...call);
  });
  wrap(window.Element.prototype, 'attachShadow', (attach, host, args) => {
    const root = Reflect.apply(attach, host, args);
    closedRoots.set(host, root);
    return root;
  });

  // Between a click and the request that it leads to, only the page knows that it is leaving.
  let leaving = null;
  function listen(target, name, listener, capture = false) {
    target?.addEventListener(name, listener, capture);
    undo.push(() => target?.removeEventListener(name, listener, capture));
  }
  const leave = event => { leaving = event; leftAt = now(); };
  listen(window, 'submit', event => { if (event.target.getAttribute('method') !== 'dialog' && !event.target.getAttribute('target')) leave(event); });
  listen(window.navigation, 'navigate', event => { if (!event.destination.sameDocument && event.downloadRequest === null) leave(event); });
  listen(window.navigation, 'navigatesuccess', () => { leaving = null; });
  listen(window, 'pageshow', () => { leaving = null; });

  let moves = 0, lastKey = null;
  listen(window, 'popstate', () => { moves++; }, true);
  listen(window, 'keydown', event => { lastKey = event; }, true);

  for (const type of ['pointerdown', 'keydown', 'input']) listen(window, type, () => { hadInput = true; }, true);

  let drag = null;
  listen(window, 'dragstart', event => { drag = event; });
  listen(window, 'dragend', () => { drag = null; });

  const running = () => (window.document.getAnimations?.() ?? []).filter(animation => animation.playState === 'running');
  const ends = animation => animation.effect?.getComputedTiming().endTime < Infinity;
  return {
    shadowOf: el => el.shadowRoot ?? closedRoots.get(el),
    loading: () => window.document.readyState !== 'complete' || (leaving?.defaultPrevented === false && now() - leftAt < longestLeaving),
    pending: () => timers.size > 0 || now() - workerAt < shortTimer || running().some(ends),
    later() {
      for (const [id, due] of later) if (due < now()) later.delete(id);
      return later.size > 0;
    },
    restless: () => timers.size + intervals.size + frames.size > 0 || running().length > 0,
    // The elements that an animation is moving, and will stop moving.
    moving: () => running().filter(animation => ends(animation) && animation.effect.getKeyframes().some(frame =>
      Object.keys(frame).some(property => /^(transform|translate|scale|rotate|top|left|right|bottom|inset|margin)/.test(property)),
    )).map(animation => animation.effect.target),
    dragging: () => drag?.defaultPrevented === false,
    moves: () => moves,
    // Tells of a key once.
    keyPrevented() {
      const prevented = lastKey?.defaultPrevented === true;
      lastKey = null;
      return prevented;
    },
    stop: () => undo.forEach(step => step()),
  };
}
