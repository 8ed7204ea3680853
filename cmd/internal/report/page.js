'use strict';
// Everything from the data goes into the page as a text node, a class from a known list, or a colour.
const data = JSON.parse(document.getElementById('data').textContent);
const one = selector => document.querySelector(selector);
const symbols = { pass: '✓', fail: '✗', unobserved: '?', blocked: '⊘' };
const palette = '#101216 #e5484d #46a758 #d9a521 #4c8dff #b56bd6 #28b3c7 #d7dae0 #6b7280 #ff8085 #6fdc8c #f5d565 #85b4ff #d9a1f0 #6ee0f0 #ffffff'.split(' ');

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(child => child));
  return element;
}

function colour(value) {
  if (typeof value !== 'number') return value;
  if (value < 16) return palette[value];
  if (value > 231) return `rgb(${Array(3).fill(8 + 10 * (value - 232))})`;
  return `rgb(${[36, 6, 1].map(step => Math.floor((value - 16) / step) % 6).map(level => level && 55 + 40 * level)})`;
}

function drawSpan({ t, f, b, a = [] }) {
  const span = make('span', { className: a.join(' ') }, t);
  const [ink, paper] = a.includes('inverse') ? [b ?? 0, f ?? 7] : [f, b];
  Object.assign(span.style, { color: colour(ink) ?? '', backgroundColor: colour(paper) ?? '' });
  return span;
}

// Changed spans that touch share one mark.
function drawRow(spans) {
  const row = make('div');
  spans.forEach((span, i) => {
    if (span.m && !spans[i - 1]?.m) row.append(make('mark'));
    (span.m ? row.lastChild : row).append(drawSpan(span));
  });
  return row;
}

// A screen takes the focus, so that the arrow keys can scroll it.
const drawRows = (rows, className) => make('pre', { className, tabIndex: 0 }, ...rows.map(row => drawRow(data.rows[row])));

function drawScrollback(rows, all) {
  const lines = drawRows(rows, 'screen scrollback'), part = rows.length < all ? `the last ${rows.length} of ` : '';
  return make('details', { ontoggle: () => { lines.scrollTop = lines.scrollHeight; } },
    make('summary', {}, `Scrollback: ${part}${all} ${all === 1 ? 'line' : 'lines'}`), lines);
}

function drawView({ label, rows, picture, above, scrolled }) {
  return make('figure', {}, make('figcaption', {}, label), above && drawScrollback(above, scrolled),
    picture && make('img', { src: 'data:image/png;base64,' + data.pictures[picture - 1], alt: label }),
    rows && drawRows(rows, 'screen'));
}

function drawReplay({ label, steps, moments, judged, failed, gaps = [] }) {
  const last = moments.length - 1, stage = make('div', { className: 'stage' });
  const slider = make('input', { type: 'range', max: last, ariaLabel: 'Frame', oninput: () => go(+slider.value) });
  const button = (text, onclick) => make('button', { onclick }, text);
  const play = button('Play', () => {
    if (timer) return stop();
    if (+slider.value >= judged) go(0);
    play.textContent = 'Pause';
    timer = setInterval(() => (+slider.value < judged && stage.isConnected ? go(+slider.value + 1) : stop()), 150);
  });
  const stepButtons = steps.map((text, i) => button(text, () => go(moments.findLastIndex((moment, at) => moment.step <= i + 1 && (at <= judged || moment.step > moments[judged].step)))));
  let timer = 0;
  function stop() {
    clearInterval(timer);
    timer = 0;
    play.textContent = 'Play';
  }
  function go(wanted) {
    const at = slider.value = Math.min(Math.max(wanted, 0), last), moment = moments[at];
    const standing = !failed || at < judged ? '' : at === judged ? ' · the frame that was judged' : ' · after the failure';
    slider.ariaValueText = `Frame ${at + 1} of ${last + 1} · ${moment.label}${standing}`;
    stage.replaceChildren(drawView({ ...moment, label: slider.ariaValueText }));
    stepButtons.forEach((step, i) => { step.ariaCurrent = i + 1 === moment.step; });
  }
  go(judged);
  return make('section', { ariaLabel: label }, make('h3', {}, label), ...gaps.map(gap => make('p', { className: 'aside' }, gap)),
    make('div', { className: 'controls' }, button('Back', () => go(+slider.value - 1)), play, button('Forward', () => go(+slider.value + 1)),
      failed && button('Failure', () => go(judged)), slider),
    make('div', { className: 'row' }, stage, make('ol', {}, ...stepButtons.map(step => make('li', {}, step)))));
}

function drawCommands(commands) {
  const entry = ({ purpose, line }) => [make('dt', {}, purpose), make('dd', {}, make('code', {
    tabIndex: 0, onfocus: event => getSelection().selectAllChildren(event.target),
  }, line))];
  return make('section', { ariaLabel: 'Commands' }, make('h3', {}, 'Commands'),
    make('p', { className: 'aside' }, "Run these in the project's folder."), make('dl', {}, ...commands.flatMap(entry)));
}

function show(c) {
  const standing = [c.verdict, c.reason, !c.counted && 'not counted'].filter(word => word).join(' · ');
  one('main').replaceChildren(make('article', {}, make('h2', {}, c.id), make('p', { className: c.verdict }, standing), make('p', {}, c.scenario),
    make('p', { className: 'aside' }, c.about),
    c.cause && make('section', { ariaLabel: 'Cause' }, make('h3', {}, 'Cause'), make('pre', { className: 'story' }, c.cause)),
    c.story && make('pre', { className: 'story' }, c.story),
    ...(c.diffs ?? []).map(diff => make('section', { ariaLabel: 'Baseline ' + diff.name }, make('h3', {}, 'Baseline ' + diff.name),
      make('p', {}, diff.summary), make('div', { className: 'sides' }, ...diff.sides.map(drawView)))),
    ...(c.replays ?? []).map(drawReplay),
    c.commands && drawCommands(c.commands),
    c.leftOut && make('p', { className: 'aside' }, 'Its replay is left out, to keep this page small. assay show has it.')));
  one('main').scrollTop = 0;
}

const linkOf = c => '#' + encodeURIComponent(c.id);
let shown;

function showLinkedCase() {
  const linked = data.cases.find(c => linkOf(c) === location.hash || '#' + c.id === location.hash);
  shown = linked ?? (location.hash ? undefined : data.cases[0]);
  if (shown) show(shown);
  else one('main').replaceChildren(make('p', {}, location.hash ? 'This report has no case with that link.' : 'This report has no cases.'));
  markShown();
}

// Tab stops at one link of the list, and the arrow keys reach the others.
function markShown() {
  const links = [...document.querySelectorAll('nav a')];
  const stop = links.includes(shown?.link) ? shown.link : links[0];
  for (const link of links) {
    link.ariaCurrent = link === shown?.link;
    link.tabIndex = link === stop ? 0 : -1;
  }
}

function moveInList(event) {
  const links = [...document.querySelectorAll('nav a')], at = links.indexOf(event.target);
  const wanted = links[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: links.length - 1 }[event.key]];
  if (!wanted || event.altKey) return;
  event.preventDefault();
  wanted.focus();
}

const kindsOf = c => [c.counted ? c.verdict : 'not counted', ...(c.flaky ? ['flaky'] : [])];
const kinds = [...Object.keys(symbols), 'flaky', 'not counted'].filter(kind => data.cases.some(c => kindsOf(c).includes(kind)))
  .map(name => ({ name, box: make('input', { type: 'checkbox', ariaLabel: name, autocomplete: 'off', onchange: list }), count: make('span') }));

function list() {
  const most = 1000, words = one('nav input').value.toLowerCase().split(/\s+/);
  const ticked = kinds.filter(kind => kind.box.checked).map(kind => kind.name);
  const found = data.cases.filter(c => {
    c.text ??= [c.id, c.verdict, c.reason, c.scenario, c.story, c.cause].join('\n').toLowerCase();
    return words.every(word => c.text.includes(word));
  });
  const kept = found.filter(c => !ticked.length || kindsOf(c).some(kind => ticked.includes(kind)));
  for (const kind of kinds) kind.count.textContent = ` ${found.filter(c => kindsOf(c).includes(kind.name)).length} ${kind.name}`;
  one('[role=status]').textContent = `${kept.length} of ${data.cases.length} cases` + (kept.length > most ? `; the first ${most} are listed` : '');
  one('nav ul').replaceChildren(...kept.slice(0, most).map(c => make('li', {}, c.link ??= make('a', { href: linkOf(c), ariaLabel: `${c.id}: ${c.verdict}` },
    make('span', { className: c.verdict }, symbols[c.verdict]), ' ' + c.id))));
  markShown();
}

document.title = 'assay: ' + data.verdict;
one('h1').append('assay: ', make('span', { className: data.verdict }, data.verdict));
one('#about').append(data.about);
one('header').append(...data.notices.map(notice => make('p', { className: 'unobserved' }, notice)));
one('#kinds').append(...kinds.map(kind => make('label', {}, kind.box, kind.count)));
one('nav input').oninput = list;
one('nav ul').onkeydown = moveInList;
addEventListener('hashchange', showLinkedCase);
list();
showLinkedCase();
