// The questions that wait, whichever screen is shown, and how the page says so from the background.
/** @import { Question, Reply } from './types.js' */
import { get } from './api.js';
import { capital, withoutShell } from './format.js';
import { hear, isLost, loader } from './news.js';
import { link } from './route.js';
import { spelled } from './visible.js';
import { language } from './words.js';

const RETRY_MS = 2000;

/** @type {{questions?: Question[], failure?: unknown}} Neither is there without a reply. */
export let waiting = {};

const changes = new EventTarget();

/** @type {Map<string, Notification | undefined>} */
const announced = new Map();

/** @param {Question} question */
export function titleOf(question) {
  return capital(question.words[language()].title ?? question.kind);
}

/**
 * @param {() => void} listener which is also called at once
 * @param {AbortSignal} signal
 */
export function watchWaiting(listener, signal) {
  changes.addEventListener('change', listener, { signal });
  listener();
}

export function notificationPermission() {
  return 'Notification' in window ? Notification.permission : 'denied';
}

/**
 * It names only the program, since a desktop may keep its notifications on the disk.
 * @param {Question} question
 */
function notify(question) {
  const isLookedAt = document.hasFocus() && !document.hidden;
  if (isLookedAt || notificationPermission() !== 'granted') return undefined;
  const program = /^[\w./-]+(?= |$)/.exec(withoutShell(question.command))?.[0];
  const body = spelled([question.agent, program].filter(Boolean).join(' · '));
  const notification = new Notification(titleOf(question), { body, tag: question.id, icon: '/icon.svg' });
  notification.addEventListener('click', () => {
    location.hash = link('questions');
    focus();
  });
  return notification;
}

/** @param {typeof waiting} state */
function publish(state) {
  const questions = state.questions ?? [];
  waiting = state;
  changes.dispatchEvent(new Event('change'));
  for (const [id, notification] of announced) {
    if (questions.some((question) => question.id === id)) continue;
    notification?.close();
    announced.delete(id);
  }
  for (const question of questions) {
    if (!announced.has(question.id)) announced.set(question.id, notify(question));
  }
}

/** @param {AbortSignal} signal */
export function followQuestions(signal) {
  const load = loader(
    async () => {
      /** @type {Reply<{questions: Question[]}>} */
      const { data } = await get('questions', {}, signal);
      publish(data);
    },
    (failure) => {
      publish({ failure });
      if (!isLost) setTimeout(load, RETRY_MS);
    },
    signal,
  );
  hear('questions', load, signal);
  hear('lost', () => publish({}), signal);
  signal.addEventListener('abort', () => publish({}));
}
