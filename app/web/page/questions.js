// The screen of questions. Keys go to one card, which is marked.
/** @import { View } from './types.js' */
import { arrange, button, h, isShortcut, slot } from './dom.js';
import { icon } from './icons.js';
import { isLost, tell } from './news.js';
import { emptyState, failure, loading } from './parts.js';
import { questionCard } from './question-card.js';
import { notificationPermission, waiting, watchWaiting } from './waiting.js';
import { t } from './words.js';

/** @typedef {ReturnType<typeof questionCard>} Card */

function notificationOffer() {
  const offer = slot(h('div', 'offer'), (/** @type {NotificationPermission} */ permission) => {
    if (permission === 'granted') return [];
    if (permission === 'denied') return [icon('bell'), h('span', {}, t('questions.blocked'))];
    return [icon('bell'), h('span', {}, t('questions.notify')), button(t('questions.turnOn'), ask, 'small')];
  });
  async function ask() {
    offer.update(await Notification.requestPermission());
  }
  offer.update(notificationPermission());
  return offer.element;
}

/** @type {View} */
export function questionsView(signal) {
  const list = h('div', 'cards');
  const state = h('div');
  /** @type {HTMLElement} */
  const element = h('div', { class: 'scroller', scroll: followScrolling });
  const hint = h('p', 'hint keys-only', t('questions.keys'));
  /** @type {Map<string, Card>} */
  let cards = new Map();
  /** @type {Card | undefined} */
  let active;

  /** @param {Card | undefined} card */
  function activate(card) {
    active?.element.classList.remove('active');
    active = card;
    active?.element.classList.add('active');
  }

  function showState() {
    hint.hidden = !cards.size;
    if (isLost) return arrange(state, [emptyState('warning', t('title.lost'), t('lost.questions'))]);
    if (waiting.failure) return arrange(state, [failure(waiting.failure, () => tell('questions'))]);
    if (!waiting.questions) return arrange(state, [loading()]);
    return arrange(state, cards.size ? [] : [emptyState('shield', t('questions.none'), t('questions.noneAdvice'))]);
  }

  function update() {
    const before = [...cards.values()];
    cards = new Map(
      waiting.questions?.map((question) => [question.id, cards.get(question.id) ?? questionCard(question)]),
    );
    const now = [...cards.values()];
    const tops = before.map((card) => card.element.getBoundingClientRect().top);
    const hadFocus = list.contains(document.activeElement);
    showState();
    arrange(
      list,
      now.map((card) => card.element),
    );
    now
      .filter((card) => card.element.getBoundingClientRect().top !== tops[before.indexOf(card)])
      .forEach((card) => card.holdBack());
    if (active && now.includes(active)) return;
    activate(now[0]);
    now[0]?.holdBack();
    now[0]?.element.scrollIntoView({ block: 'nearest' });
    if (hadFocus) now[0]?.element.focus({ preventScroll: true });
  }

  /** @param {Card} card */
  function isInSight(card) {
    const [own, view] = [card.element, element].map((each) => each.getBoundingClientRect());
    if (!own || !view) return false;
    return Math.min(own.bottom, view.bottom) - Math.max(own.top, view.top) >= Math.min(own.height, view.height) / 2;
  }

  function followScrolling() {
    const next = active && !isInSight(active) && [...cards.values()].find(isInSight);
    if (!next) return;
    if (list.contains(document.activeElement)) next.element.focus({ preventScroll: true });
    activate(next);
    next.holdBack();
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (!active || !isShortcut(event)) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const all = [...cards.values()];
    const next = step && all[all.indexOf(active) + step];
    if (next) {
      event.preventDefault();
      next.element.scrollIntoView({ block: 'nearest' });
      next.element.focus({ preventScroll: true });
    } else if (!event.repeat && isInSight(active)) {
      active.press(event.key);
    }
  }

  list.addEventListener('focusin', ({ target }) => {
    activate([...cards.values()].find((card) => card.element.contains(/** @type {Node} */ (target))));
  });
  document.addEventListener('keydown', onKey, { signal });
  // A key that was meant for another window answers nothing.
  addEventListener('focus', () => cards.forEach((card) => card.holdBack()), { signal });
  watchWaiting(update, signal);
  const column = h('div', 'column', h('h1', {}, t('nav.questions')), state, list, hint, notificationOffer());
  element.append(column);
  return { element, show: update };
}
