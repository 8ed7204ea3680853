// Finds CSS that jsdom does not apply, and that would show or hide something.

// Whether a media query is known to be false of a desktop browser with the page's width.
function ruledOut(window, media) {
  return media.split(',').every(query => !/\b(not|or)\b/.test(query) && (
    /\bprint\b|hover: *none|pointer: *coarse|forced-colors: *active/.test(query) ||
    Array.from(query.matchAll(/\((min|max)-width: *([\d.]+)px\)/g)).some(([, end, width]) => end === 'min' ? window.innerWidth < width : window.innerWidth > width)));
}

const hiddenBy = { display: /^none$/, visibility: /^(hidden|collapse)$/, opacity: /^(0|0?\.0+|0%)$/ };
const showsSomething = el => el.textContent.trim() || [el, ...el.querySelectorAll('*')].some(part => part.matches('a, button, img, input, select, textarea, [role], [aria-label]'));

// Whether a rule is only for elements that the pointer is not over.
function awaitsPointer(document, rule) {
  return !rule.selectorText.includes('(') && rule.selectorText.split(',').every(selector => {
    const [before, after] = selector.split(':hover');
    return after !== undefined && !hovered.get(document)?.closest(/(^|[\s>+~])$/.test(before) ? before + '*' : before);
  });
}

function changesWhatIsShown(document, rule, plain) {
  const set = name => rule.style.getPropertyValue(name).trim();
  if (/:(before|after)/.test(rule.selectorText) && /["'][^"']*\w|attr\(/.test(set('content').replace(/\\\w+/g, ''))) return Boolean(document.querySelector(plain || '*'));
  const deciding = Object.keys(hiddenBy).filter(set);
  if (!deciding.length || rule.selectorText.split(',').every(selector => /:(before|after)\s*$|::[\w-]+\s*$/.test(selector))) return false;
  if (plain.includes('&')) return true;
  return Array.from(document.querySelectorAll(plain || '*')).some(el => showsSomething(el) && deciding.some(name =>
    set(name).includes('var(') || hiddenBy[name].test(set(name)) !== hiddenBy[name].test(document.defaultView.getComputedStyle(el)[name])));
}

// Returns such a rule: one that is inside another, or is for a state or a pseudo-element.
function misstyled(document, rules, inner) {
  for (const rule of rules ?? []) {
    if (rule.findRule || (rule.media?.mediaText && ruledOut(document.defaultView, rule.media.mediaText))) continue;
    const plain = rule.selectorText?.replace(/::?(before|after|hover|active|focus[\w-]*)/g, '');
    try {
      if (plain !== undefined && (inner || plain !== rule.selectorText || Object.keys(hiddenBy).some(name => rule.style.getPropertyValue(name).includes('var('))) &&
        changesWhatIsShown(document, rule, plain) && !awaitsPointer(document, rule)) return rule;
    } catch {
      return rule;
    }
    const found = misstyled(document, rule.cssRules ?? rule.styleSheet?.cssRules, inner || !rule.styleSheet);
    if (found) return found;
  }
  return null;
}
