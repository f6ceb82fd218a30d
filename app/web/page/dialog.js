// Asks before a change, and tells after it.
/** @import { Child } from './dom.js' */
import { messageOf } from './api.js';
import { button, fill, h } from './dom.js';
import { sentence } from './format.js';
import { icon } from './icons.js';
import { callout } from './parts.js';
import { t } from './words.js';

const TOAST_MS = 10000;

/** @typedef {{label: string, isDangerous?: boolean, act: () => Promise<unknown>}} Action */

/**
 * The focus starts on the button that changes nothing. An action's failure is shown in the dialog.
 * @param {string} title
 */
export function openDialog(title) {
  const heading = h('h2', { id: 'dialog-title' }, title);
  const body = h('div', 'dialog-body scroller');
  const problem = h('div', { class: 'dialog-problem', role: 'alert' });
  const leave = button(t('cancel'), () => element.close());
  const footer = h('footer', {}, leave);
  /** @type {HTMLDialogElement} */
  const element = h(
    'dialog',
    { 'aria-labelledby': heading.id, close: () => element.remove() },
    heading,
    body,
    problem,
    footer,
  );

  /** @param {Action} action */
  function actionButton({ label, isDangerous, act }) {
    const control = button(label, run, isDangerous ? 'danger' : 'primary');
    async function run() {
      control.disabled = leave.disabled = true;
      fill(problem);
      try {
        await act();
      } catch (error) {
        fill(problem, callout('bad', sentence(messageOf(error))));
      }
      control.disabled = leave.disabled = false;
      leave.focus();
    }
    return control;
  }

  // What becomes of a change has to be seen.
  element.addEventListener('cancel', (event) => leave.disabled && event.preventDefault());
  document.body.append(element);
  element.showModal();
  return {
    close: () => element.close(),
    /**
     * @param {Child[]} contents
     * @param {Action} [action]
     */
    show(contents, action) {
      fill(body, contents);
      fill(leave, t(action ? 'cancel' : 'close'));
      fill(footer, leave, action && actionButton(action));
      leave.focus();
    },
  };
}

export const toasts = h('div', { class: 'toasts', role: 'status' });

/**
 * @param {string} text
 * @param {{label: string, act: () => unknown}} [offer]
 */
export function toast(text, offer) {
  const dismiss = () => element.remove();
  const accept = () => {
    dismiss();
    offer?.act();
  };
  const close = h('button', { class: 'button quiet small', 'aria-label': t('close'), click: dismiss }, icon('cross'));
  /** @type {HTMLElement} */
  const element = h('div', 'toast', h('span', {}, text), offer && button(offer.label, accept, 'small'), close);
  fill(toasts, element);
  setTimeout(dismiss, TOAST_MS);
}
