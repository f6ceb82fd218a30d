// Which agents' hooks are in place.
/** @import { Hooks, Reply } from './types.js' */
import { get, post } from './api.js';
import { openDialog } from './dialog.js';
import { button, code, fill, h, slot } from './dom.js';
import { sentence, shortPath } from './format.js';
import { loader } from './news.js';
import { failure, loading, pill } from './parts.js';
import { t } from './words.js';

/**
 * @param {Hooks['agents'][number]} agent
 * @param {'install' | 'uninstall'} action
 * @param {() => void} onChange
 */
function offerChange({ name, title }, action, onChange) {
  const dialog = openDialog(t(`hooks.${action}Title`, { agent: title }));
  async function act() {
    const reply = await post('hooks', { agent: name, action }).finally(onChange);
    dialog.show([
      h('p', {}, t(`hooks.${action}Done`, { agent: title })),
      h(
        'div',
        'output',
        reply.notices.map((line) => h('p', {}, line)),
      ),
    ]);
  }
  dialog.show([h('p', {}, t(`hooks.${action}Lead`, { agent: title }))], {
    label: t(`hooks.${action}`),
    isDangerous: action === 'uninstall',
    act,
  });
}

/**
 * @param {string | undefined} project whose own settings of the agents count too
 * @param {AbortSignal} signal
 */
export function hooksList(project, signal) {
  const state = h('div', {}, loading());

  /**
   * @param {Hooks['agents'][number]} agent
   * @param {Hooks['installed']} found
   */
  function line(agent, found) {
    const problems = found.flatMap((hook) => hook.problems);
    const files = found.flatMap(({ file }) => (file ? [h('div', 'muted', code(shortPath(file)))] : []));
    const about = h(
      'div',
      'grow',
      h('strong', {}, agent.title),
      files,
      problems.map((problem) => h('div', 'message bad', sentence(problem))),
    );
    const standing = problems.length
      ? pill(t('hooks.faulty'), 'bad')
      : found.length
        ? pill(t('hooks.inPlace'), 'good')
        : pill(t('hooks.absent'));
    /** @param {'install' | 'uninstall'} action */
    const offer = (action) => button(`${t(`hooks.${action}`)}…`, () => offerChange(agent, action, load), 'small');
    return h(
      'li',
      { 'aria-label': agent.title },
      about,
      standing,
      (!files.length || problems.length > 0) && offer('install'),
      files.length && offer('uninstall'),
    );
  }

  const list = slot(h('ul', 'rows hooks'), (/** @type {Hooks} */ { agents, installed }) =>
    agents.map((agent) =>
      line(
        agent,
        installed.filter((hook) => hook.agent === agent.name),
      ),
    ),
  );
  const load = loader(
    async () => {
      /** @type {Reply<Hooks>} */
      const { data } = await get('hooks', { project }, signal);
      fill(state);
      list.update(data);
    },
    (error) => fill(state, failure(error, load)),
    signal,
  );
  addEventListener('focus', load, { signal });
  load();
  return h('div', {}, state, list.element);
}
