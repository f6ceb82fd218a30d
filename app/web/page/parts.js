// The small pieces that several screens have.
/** @import { Child } from './dom.js' */
/** @import { IconName } from './icons.js' */
import { messageOf } from './api.js';
import { button, code, fill, h } from './dom.js';
import { sentence } from './format.js';
import { icon } from './icons.js';
import { t } from './words.js';

/** @typedef {'good' | 'bad' | 'warn' | 'live' | 'plain'} Tone */

/** @param {string} text in which backquotes mark code; never text that a command chose */
export function prose(text) {
  return text.split('`').map((part, place) => (place % 2 ? code(part) : part));
}

/**
 * @param {string} text
 * @param {Tone} tone
 */
export function pill(text, tone = 'plain') {
  return h('span', `pill ${tone}`, text);
}

/**
 * @param {IconName} picture
 * @param {string} title
 * @param {string} advice
 * @param {Child[]} more
 */
export function emptyState(picture, title, advice, ...more) {
  return h('div', 'state', icon(picture), h('h2', {}, title), h('p', {}, prose(advice)), more);
}

export function loading() {
  return h('p', { class: 'loading', role: 'status' }, t('loading'));
}

/**
 * @param {Tone} tone
 * @param {(Child | Child[])[]} children
 */
export function callout(tone, ...children) {
  return h('div', `callout ${tone}`, icon(tone === 'good' ? 'check' : 'warning'), h('div', {}, ...children));
}

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function failure(error, retry) {
  const message = h('p', { role: 'alert' }, sentence(messageOf(error)));
  return callout('bad', message, button(t('retry'), retry, 'small'));
}

/** @param {string[]} lines what stile would have printed on a terminal */
export function notices(lines) {
  return (
    lines.length > 0 &&
    callout(
      'warn',
      lines.map((line) => h('p', {}, sentence(line))),
    )
  );
}

/** @param {([string, ...Child[]] | false | 0 | '' | undefined)[]} rows each a label and its value */
export function facts(rows) {
  const present = rows.filter((row) => Array.isArray(row));
  return h(
    'dl',
    'facts',
    present.flatMap(([label, ...value]) => [h('dt', {}, label), h('dd', {}, value)]),
  );
}

/**
 * @param {string} title
 * @param {number | undefined} count
 * @param {(Child | Child[])[]} children
 */
export function section(title, count, ...children) {
  const heading = h('h3', {}, title, count && h('span', 'count', t('number', { count })));
  return h('section', { class: 'section', 'aria-label': title }, heading, ...children);
}

/**
 * A section that can be folded away. `state` remembers how it was left.
 * @param {string} title
 * @param {number} count
 * @param {{isUnfolded?: boolean}} state
 * @param {(Child | Child[])[]} children
 */
export function fold(title, count, state, ...children) {
  const heading = h(
    'summary',
    {},
    icon('next'),
    h('h3', {}, title, count && h('span', 'count', t('number', { count }))),
  );
  const element = h(
    'details',
    { class: 'fold', 'aria-label': title, open: state.isUnfolded },
    heading,
    h('div', 'section', ...children),
  );
  element.addEventListener('toggle', () => (state.isUnfolded = element.open));
  return element;
}

/**
 * The first few of a list, and a button for the rest. `state` remembers the click for a list that is made anew.
 * @template Item
 * @param {Item[]} items
 * @param {number} few
 * @param {(item: Item) => HTMLElement} render
 * @param {{isOpen?: boolean}} state
 */
export function shortList(items, few, render, state = {}) {
  const list = h('ul', { class: 'rows', tabindex: -1 });
  const show = () => {
    const isCut = !state.isOpen && items.length > few + 1;
    const more = isCut && h('li', 'more', button(t('showAll', { count: items.length }), open, 'quiet small'));
    fill(list, (isCut ? items.slice(0, few) : items).map(render), more);
  };
  const open = () => {
    state.isOpen = true;
    show();
    list.focus({ preventScroll: true });
  };
  show();
  return list;
}

/**
 * A link up to the pane on the left, for a window that is too narrow to show that.
 * @param {string} href
 * @param {string} label
 */
export function backLink(href, label) {
  return h('a', { class: 'back', href }, icon('back'), label);
}

/**
 * Marks the link in `parent` that leads to `href`.
 * @param {Element} parent
 * @param {string} href
 */
export function markCurrent(parent, href) {
  parent.querySelectorAll('[aria-current]').forEach((marked) => marked.removeAttribute('aria-current'));
  parent.querySelector(`a[href="${CSS.escape(href)}"]`)?.setAttribute('aria-current', 'true');
}
