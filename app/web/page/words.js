import { preference } from './preferences.js';
import { ENGLISH } from './words-en.js';
import { CHINESE } from './words-zh.js';

/** @typedef {keyof typeof ENGLISH} Word */

/** @type {'en' | 'zh'} */
let chosen = (preference('language') ?? navigator.language).startsWith('zh') ? 'zh' : 'en';

export function language() {
  return chosen;
}

/** @param {'en' | 'zh'} name */
export function speak(name) {
  chosen = name;
}

export function locale() {
  if (chosen === 'zh') return 'zh-CN';
  return navigator.language.startsWith('en') ? navigator.language : 'en';
}

/**
 * The words for a name that the server gave, if the page has any.
 * @param {string} name
 * @returns {string | undefined}
 */
export function wordsFor(name) {
  /** @type {Record<string, string>} */
  const table = chosen === 'zh' ? CHINESE : ENGLISH;
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

/**
 * Fills in each `{name}`. Of two forms with a `|` between them, the first is for a `count` of one.
 * @param {Word} word
 * @param {Record<string, string | number>} values
 */
export function t(word, values = {}) {
  const forms = (wordsFor(word) ?? word).split('|');
  const form = (values.count === 1 ? forms[0] : forms.at(-1)) ?? '';
  return form.replace(/\{(\w+)\}/g, (_, name) => (values[name] ?? '').toLocaleString(locale()));
}
