// Says what the sandbox would do with a command or a path. Nothing is run.
/** @import { Tone } from './parts.js' */
/** @import { Reply } from './types.js' */
import { messageOf, post } from './api.js';
import { code, fill, h } from './dom.js';
import { sentence, shortPath } from './format.js';
import { pill } from './parts.js';
import { language, t, wordsFor } from './words.js';

/** @type {Record<string, Tone>} */
const TONES = {
  inside: 'good',
  outside: 'warn',
  ask: 'live',
  skip: 'bad',
  'read-write': 'good',
  'read-only': 'warn',
  hidden: 'bad',
};

/**
 * The settings for all projects are tried in one of them too, as a verdict depends on the files there.
 * @param {Promise<string | undefined>} where
 */
export function tryBox(where) {
  const lead = h('p', 'muted', t('try.leadAll'));
  where.then((project) => project && fill(lead, t('try.lead', { project: shortPath(project) })));
  const input = h('input', {
    class: 'mono',
    'aria-label': t('try.input'),
    placeholder: 'git push --force',
    autocomplete: 'off',
    autocapitalize: 'off',
    spellcheck: 'false',
    input: () => fill(result),
  });
  const result = h('div', { class: 'verdict', role: 'status' });
  const kinds = /** @type {const} */ (['command', 'path']).map((kind) =>
    h('input', { type: 'radio', name: 'kind', value: kind, checked: kind === 'command', change: onKind }),
  );

  function onKind() {
    input.placeholder = kinds[0]?.checked ? 'git push --force' : '~/.ssh/config';
    judge();
  }

  async function judge() {
    const text = input.value.trim();
    if (!text) return fill(result);
    try {
      /** @type {Reply<{verdict: string, reason: string, path?: string, chineseRisk?: string}>} */
      const { data } = await post('try', { project: await where, [kinds[0]?.checked ? 'command' : 'path']: text });
      const verdict = pill(wordsFor(`verdict.${data.verdict}`) ?? data.verdict, TONES[data.verdict]);
      if (input.value.trim() === text)
        fill(
          result,
          h('div', {}, verdict, ' ', data.path && code(shortPath(data.path))),
          language() === 'zh' && data.chineseRisk && h('p', {}, data.chineseRisk),
          h('p', {}, sentence(data.reason)),
        );
    } catch (error) {
      fill(result, h('p', 'message bad', sentence(messageOf(error))));
    }
  }

  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    judge();
  }

  const element = h(
    'form',
    { class: 'card try', 'aria-label': t('try.title'), submit },
    h('h2', {}, t('try.title')),
    lead,
    h(
      'div',
      { class: 'segments', role: 'radiogroup', 'aria-label': t('try.kind') },
      h('label', {}, kinds[0], t('try.command')),
      h('label', {}, kinds[1], t('try.path')),
    ),
    h('div', 'adder', input, h('button', 'button', t('try.go'))),
    result,
  );
  return { element, judge };
}
