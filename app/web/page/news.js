// Hears from the server what has changed. For as long as it listens, the runs know that somebody answers questions.
/** @import { Activity, Reply } from './types.js' */
import { get, statusOf } from './api.js';

/** @typedef {'questions' | 'runs' | 'sessions' | 'settings' | 'undone' | 'lost' | 'found'} Topic */

/** The server answers sooner, unless it has been stopped. */
const SILENCE_MS = 8000;

const RETRY_MS = 1500;
const QUICKEST_LOOK_MS = 400;
const SLOWEST_LOOK_MS = 2500;

const topics = new EventTarget();

export let isLost = false;

/**
 * @param {Topic} topic
 * @param {() => void} listener
 * @param {AbortSignal} signal
 */
export function hear(topic, listener, signal) {
  topics.addEventListener(topic, listener, { signal });
}

/** @param {Topic} topic */
export function tell(topic) {
  topics.dispatchEvent(new Event(topic));
}

/** @param {number} ms */
function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * Returns once the server no longer knows this page.
 * @param {AbortSignal} signal
 */
export async function listen(signal) {
  /** @type {Record<string, string>} */
  let seen = {};
  while (!signal.aborted) {
    try {
      /** @type {Reply<Record<string, string>>} */
      const { data } = await get('news', seen, AbortSignal.any([signal, AbortSignal.timeout(SILENCE_MS)]));
      const wasLost = isLost;
      isLost = false;
      if (wasLost) tell('found');
      for (const topic of /** @type {const} */ (['questions', 'runs', 'sessions', 'settings'])) {
        if (data[topic] !== seen[topic]) tell(topic);
      }
      seen = data;
    } catch (error) {
      if (statusOf(error) === 401 || signal.aborted) return;
      seen = {};
      isLost = true;
      tell('lost');
      await sleep(RETRY_MS);
    }
  }
}

/**
 * Gives a function that has `load` run soon, but never twice at once. A slow one rests as long as it took.
 * @param {() => Promise<unknown>} load
 * @param {(error: unknown) => void} onFailure
 * @param {AbortSignal} signal
 */
export function loader(load, onFailure, signal) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted && !signal.aborted) {
      const start = performance.now();
      isWanted = false;
      await load().catch((error) => signal.aborted || onFailure(error));
      if (isWanted && !document.hidden) await sleep(performance.now() - start);
    }
    isRunning = false;
  };
}

/**
 * The server tells only of a run's start, so the live ones are looked at until they end.
 * @param {(activity: Activity, hasChanged: boolean) => void} listener
 * @param {(error: unknown) => void} onFailure
 * @param {AbortSignal} signal
 */
export function watchActivity(listener, onFailure, signal) {
  let known = '';
  let pause = QUICKEST_LOOK_MS;
  let timer = 0;
  const look = loader(
    async () => {
      clearTimeout(timer);
      if (document.hidden && known) return;
      /** @type {Reply<Activity>} */
      const { data } = await get('activity', {}, signal);
      const hasChanged = JSON.stringify(data) !== known;
      known = JSON.stringify(data);
      pause = hasChanged ? QUICKEST_LOOK_MS : Math.min(pause * 1.3, SLOWEST_LOOK_MS);
      if (data.live.length) timer = setTimeout(look, pause);
      listener(data, hasChanged);
    },
    onFailure,
    signal,
  );
  hear('runs', look, signal);
  hear('found', () => (known = ''), signal);
  document.addEventListener('visibilitychange', look, { signal });
  look();
}
