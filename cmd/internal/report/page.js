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

const drawRows = (rows, className) => make('pre', { className }, ...rows.map(row => make('div', {}, ...data.rows[row].map(drawSpan))));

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

function drawReplay({ label, steps, moments, gaps = [] }) {
  const last = moments.length - 1, stage = make('div');
  const slider = make('input', { type: 'range', max: last, ariaLabel: 'Frame', oninput: () => go(+slider.value) });
  const button = (text, onclick) => make('button', { onclick }, text);
  const play = button('Play', () => {
    if (timer) return stop();
    if (+slider.value === last) go(0);
    play.textContent = 'Pause';
    timer = setInterval(() => (+slider.value < last && stage.isConnected ? go(+slider.value + 1) : stop()), 150);
  });
  const stepButtons = steps.map((text, i) => button(text, () => go(moments.findLastIndex(moment => moment.step <= i + 1))));
  let timer = 0;
  function stop() {
    clearInterval(timer);
    timer = 0;
    play.textContent = 'Play';
  }
  function go(wanted) {
    const at = slider.value = Math.min(Math.max(wanted, 0), last), moment = moments[at];
    stage.replaceChildren(drawView({ ...moment, label: `Frame ${at + 1} of ${last + 1} · ${moment.label}` }));
    stepButtons.forEach((step, i) => { step.ariaCurrent = i + 1 === moment.step; });
  }
  go(last);
  return make('section', { ariaLabel: label }, make('h3', {}, label), ...gaps.map(gap => make('p', { className: 'aside' }, gap)),
    make('div', { className: 'controls' }, button('Back', () => go(+slider.value - 1)), play, button('Forward', () => go(+slider.value + 1)), slider),
    make('div', { className: 'row' }, stage, make('ol', {}, ...stepButtons.map(step => make('li', {}, step)))));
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
    c.leftOut && make('p', { className: 'aside' }, 'Its replay is left out, to keep this page small. assay show has it.')));
  for (const other of data.cases) if (other.button) other.button.ariaCurrent = other === c;
}

const kindsOf = c => [c.counted ? c.verdict : 'not counted', ...(c.flaky ? ['flaky'] : [])];
const boxes = {};
for (const kind of [...Object.keys(symbols), 'flaky', 'not counted']) {
  const count = data.cases.filter(c => kindsOf(c).includes(kind)).length;
  if (count) one('#kinds').append(make('label', {}, boxes[kind] = make('input', { type: 'checkbox', ariaLabel: kind, onchange: list }), ` ${count} ${kind}`));
}

function list() {
  const most = 1000, words = one('nav input').value.toLowerCase().split(/\s+/), ticked = Object.keys(boxes).filter(kind => boxes[kind].checked);
  const kept = data.cases.filter(c => (!ticked.length || kindsOf(c).some(kind => ticked.includes(kind))) &&
    words.every(word => [c.id, c.reason, c.scenario, c.story, c.cause].join('\n').toLowerCase().includes(word)));
  one('[role=status]').textContent = `${kept.length} of ${data.cases.length} cases` + (kept.length > most ? `; the first ${most} are listed` : '');
  one('nav ul').replaceChildren(...kept.slice(0, most).map(c => make('li', {}, c.button ??= make('button', {
    ariaLabel: `${c.id}: ${c.verdict}`,
    onclick() {
      history.replaceState(null, '', '#' + encodeURIComponent(c.id));
      show(c);
    },
  }, make('span', { className: c.verdict }, symbols[c.verdict]), ' ' + c.id))));
}

document.title = 'assay: ' + data.verdict;
one('h1').append('assay: ', make('span', { className: data.verdict }, data.verdict));
one('#about').append(data.about);
one('header').append(...data.notices.map(notice => make('p', { className: 'unobserved' }, notice)));
one('nav input').oninput = list;
list();
if (data.cases.length) show(data.cases.find(c => '#' + encodeURIComponent(c.id) === location.hash) ?? data.cases[0]);
