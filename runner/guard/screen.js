// The guard's part of a document. A page that is leaving, or that waits on a synchronous request,
// cannot be asked what it shows, so it tells beforehand.
(probe, report, selectors) => {
  // The page that answers a blocked form has the save's address, and shows no record.
  const view = () => document.querySelector('meta[name=assay-guard]') ? '{}' : probe.call('observe', [selectors]);
  function leave() {
    report('leaving ' + view());
    for (let i = 0; i < frames.length; i++) {
      try { frames[i].guard.leave(); } catch { /* it is of another origin */ }
    }
  }
  // A beforeunload listener would do too, but can make the browser lose the agent's next navigation.
  navigation.addEventListener('navigate', event => { if (event.destination.sameDocument) report('seen ' + view()); else leave(); });
  // A save may follow its action much later. A link only leads away, and one run of typing is one action.
  let typing = null;
  const acted = (event, shown) => report(`acted ${Math.floor(performance.timeOrigin + event.timeStamp)} ${shown}`);
  const isLink = el => el.matches?.('a[href]:not([href=""], [href="#"], [href^="javascript:"], [data-method], [data-turbo-method])');
  addEventListener('click', event => {
    const shown = view();
    typing = null;
    report('clicked ' + shown);
    if (!event.composedPath().some(isLink)) acted(event, shown);
  }, true);
  addEventListener('input', event => {
    report('clicked '); // what follows is no longer that click's doing
    const now = { field: event.composedPath()[0], address: location.href, at: event.timeStamp };
    if (now.field === typing?.field && now.address === typing.address && now.at - typing.at < 5000) return;
    typing = now;
    acted(event, view());
  }, true);
  addEventListener('keydown', event => {
    const commands = event.key === 'Enter' || event.key === 'Delete' || (event.key?.length === 1 && (event.ctrlKey || event.metaKey));
    if (commands && !event.composedPath().some(isLink)) acted(event, view());
  }, true);
  // The first look also compiles the probe, which a save should not wait for.
  addEventListener('load', () => report('seen ' + view()));
  addEventListener('pagehide', () => report('gone ' + view()));
  let notice = null;
  window.guard = {
    view,
    leave,
    notify(text) {
      notice?.remove();
      if (!text) return;
      notice = Object.assign(document.createElement('div'), { role: 'alert', textContent: text });
      notice.style.cssText = 'position: fixed; inset: 0 0 auto; z-index: 2147483647; padding: 12px; background: #b3261e; color: white; font: 16px sans-serif; pointer-events: none';
      (document.querySelector(':modal') ?? document.body ?? document.documentElement).append(notice);
    },
  };
  report('here');
}
