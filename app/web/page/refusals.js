// What the sandbox refused, and the change to the settings that would allow it.
/** @import { Audit, Edit, Refusal } from './types.js' */
import { post } from './api.js';
import { openDialog, toast } from './dialog.js';
import { button, code, h } from './dom.js';
import { lastName, sentence, shortPath } from './format.js';
import { tell } from './news.js';
import { callout, pill, section, shortList } from './parts.js';
import { t, wordsFor } from './words.js';

/** @param {Edit} edit */
function editLine({ action, key, text = '', project }) {
  const scope = project ? t('scope.one', { project: shortPath(project) }) : t('scope.all');
  const isException = action === 'add' && text.startsWith('!');
  const what = t(isException ? 'remedy.except' : `remedy.${action}`, { setting: wordsFor(`key.${key}`) ?? key });
  const choice = action === 'set' && (wordsFor(`value.${key}.${text}`) ?? wordsFor(`value.${text}`));
  const value = choice ? h('strong', {}, choice) : code(shortPath(text.slice(Number(isException))));
  return h('li', {}, h('div', 'grow', h('div', {}, what, ' ', value), h('div', 'muted', scope)));
}

/**
 * Start-up files, hooks and the settings of programs have a name with a dot in front, or lie among the system's.
 * @param {Edit} edit
 */
function cautionAbout({ key, text = '' }) {
  if (key === 'sockets') return t('remedy.cautionSocket');
  if (['filesystem.hide', 'hideSecrets'].includes(key)) return t('remedy.cautionHidden');
  const mayRun = /(^|[/!])\.[^/.]|\/s?bin(\/|$)|^\/(etc|usr|opt)(\/|$)/.test(text);
  return (key === 'filesystem.readOnly' || (key === 'filesystem.readWrite' && mayRun)) && t('remedy.cautionRuns');
}

/**
 * @param {Edit[]} edits
 * @param {string[]} advice
 */
function offerRemedy(edits, advice) {
  const dialog = openDialog(t('remedy.title'));
  async function act() {
    for (const { action, key, text, project } of edits) await post('settings', { action, key, text, project });
    dialog.close();
    toast(t('remedy.saved'));
    tell('settings');
  }
  // A line that only spells these edits as commands adds nothing.
  const further = advice.filter((line) => !/^to (allow it|let git [a-z ]+), run: /.test(line));
  const cautions = [...new Set(edits.map(cautionAbout))].filter(Boolean).map((text) => callout('bad', text));
  const contents = [h('p', {}, t('remedy.lead')), h('ul', 'rows', edits.map(editLine)), ...cautions];
  dialog.show([...contents, ...further.map((line) => h('p', 'muted advice', sentence(line)))], {
    label: t(cautions.length ? 'remedy.anyway' : 'save'),
    isDangerous: cautions.length > 0,
    act,
  });
}

/** @param {Refusal} refusal */
function refusalLine({ op, path, rule, program, count, remedy }) {
  const { edits = [], advice = [] } = remedy ?? {};
  const isSaved = edits.every((edit) => edit.isSaved);
  const what = h(
    'div',
    'grow',
    h(
      'div',
      {},
      pill(op, 'bad'),
      ' ',
      code(shortPath(path)),
      count > 1 && h('span', 'muted', ` ×${count}`),
      ' ',
      h('span', { class: 'muted', title: program }, t('refusals.by', { program: lastName(program) })),
    ),
    h('div', 'muted', sentence(rule)),
    !edits.length && advice.map((line) => h('div', 'muted', sentence(line))),
  );
  const offer = isSaved
    ? pill(t('remedy.inPlace'), 'good')
    : button(t('remedy.offer'), () => offerRemedy(edits, advice), 'small');
  return h('li', {}, what, edits.length && offer);
}

/**
 * @param {Pick<Audit, 'refusals' | 'refusalCount' | 'harmlessCount'>} audit
 * @param {{isOpen?: boolean}} state
 */
export function refusalsSection({ refusals, refusalCount, harmlessCount }, state) {
  if (!refusalCount) return undefined;
  const sorted = [...refusals.filter((refusal) => refusal.remedy), ...refusals.filter((refusal) => !refusal.remedy)];
  const unlisted = refusalCount - refusals.reduce((sum, refusal) => sum + refusal.count, 0);
  return section(
    t('refusals'),
    refusalCount,
    shortList(sorted, 5, refusalLine, state),
    unlisted > 0 && h('p', 'hint', t('andMore', { count: unlisted })),
    harmlessCount > 0 && h('p', 'hint', t('refusals.harmless', { count: harmlessCount })),
  );
}
