// Makes elements. Every string goes in as visible text, and nothing is ever parsed as markup.
import { spelled, visible } from './visible.js';

/** @typedef {Node | string | false | 0 | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} Attributes */

/**
 * @param {Element} parent
 * @param {(Child | Child[])[]} children
 */
export function fill(parent, ...children) {
  const nodes = document.createDocumentFragment();
  for (const child of children.flat()) {
    if (child) nodes.append(typeof child === 'string' ? visible(child) : child);
  }
  parent.replaceChildren(nodes);
}

/**
 * An attribute whose value is a function listens for the event of that name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} attributes or only the class
 * @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === 'string' ? { class: attributes } : attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value === true) element.setAttribute(name, '');
    else if (value === false || value === undefined) continue;
    else element.setAttribute(name, name === 'title' || name === 'aria-label' ? spelled(`${value}`) : `${value}`);
  }
  fill(element, ...children);
  return element;
}

/** @param {string} text a command, a path or a host, which is shown in the order of its characters */
export function code(text) {
  return h('code', {}, text);
}

/**
 * @param {string} label
 * @param {(event: Event) => unknown} click
 * @param {string} [kind]
 */
export function button(label, click, kind = '') {
  return h('button', { type: 'button', class: `button ${kind}`, click }, label);
}

/**
 * Gives `parent` these children, and moves none that is in place, so that the focus stays.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) {
    if (!wanted.has(child)) child.remove();
  }
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/** @param {Element} parent */
function controlsIn(parent) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll('a, button, input, select, summary')]);
}

/**
 * A place whose contents are made anew only when their data has changed. The focus goes to the control that takes the
 * place of the one that had it.
 * @template Data
 * @param {HTMLElement} element
 * @param {(data: Data) => Child | Child[]} render
 */
export function slot(element, render) {
  let shown = '';
  return {
    element,
    /** @param {Data} data */
    update(data) {
      const text = JSON.stringify([data]);
      if (text === shown) return;
      shown = text;
      const focused = controlsIn(element).findIndex((control) => control === document.activeElement);
      fill(element, render(data));
      controlsIn(element)[focused]?.focus({ preventScroll: true });
    },
  };
}

/** @param {KeyboardEvent} event whether it is a key of the page's own, and not typing or a shortcut of the browser */
export function isShortcut(event) {
  const isTyping = event.target instanceof Element && event.target.matches('input:not([type=checkbox]), select');
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  return !isTyping && !isModified && !event.isComposing && !document.querySelector('dialog[open]');
}
