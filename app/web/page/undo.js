// An undo or a redo: first what it would do and what is in its way, then the thing itself.
/** @import { Problem, Reply, Subject, UndoReport } from './types.js' */
import { messageOf, post, statusOf } from './api.js';
import { openDialog, toast } from './dialog.js';
import { code, h } from './dom.js';
import { shortPath } from './format.js';
import { tell } from './news.js';
import { callout, failure, loading, notices, pill, prose, shortList } from './parts.js';
import { t, wordsFor } from './words.js';

const TONES = /** @type {const} */ ({ remove: 'bad', restore: 'good', move: 'live' });

/**
 * @param {Problem[]} problems
 * @param {string} [project]
 */
function problemList(problems, project) {
  return shortList(problems, 8, ({ kind, path, detail }) =>
    h(
      'li',
      {},
      pill(wordsFor(`problem.${kind}`) ?? kind, 'warn'),
      h('span', 'grow', path && code(shortPath(path, project)), ' ', detail),
    ),
  );
}

/**
 * @param {UndoReport} report
 * @param {string} [project]
 */
function previewOf(report, project) {
  const { obstacle, obstacles = [], changes, changeCount, conflictCount = 0 } = report;
  const known = new Set(obstacles.map((problem) => JSON.stringify(problem)));
  const problems = [...obstacles, ...report.problems.filter((problem) => !known.has(JSON.stringify(problem)))];
  const unlisted = conflictCount - obstacles.filter((problem) => problem.kind === 'changed').length;
  return [
    obstacle && callout('warn', t(`obstacle.${obstacle}`)),
    obstacle !== 'conflicts' &&
      obstacles.some(({ kind }) => ['changed', 'in-use'].includes(kind)) &&
      callout('warn', t('obstacle.conflicts')),
    !obstacle && report.outcome !== 'whole' && callout('warn', t('undo.incomplete')),
    problems.length && problemList(problems, project),
    unlisted > 0 && h('p', 'muted', t('andMore', { count: unlisted })),
    h('p', {}, changeCount ? t('undo.changes', { count: changeCount }) : t('undo.nothing')),
    changeCount &&
      shortList(changes, 12, ({ change, path, from }) =>
        h(
          'li',
          {},
          pill(t(`undo.${change}`), TONES[change]),
          code([from, path].flatMap((name) => (name ? [shortPath(name, project)] : [])).join(' → ')),
        ),
      ),
    changeCount > changes.length && h('p', 'muted', t('andMore', { count: changeCount - changes.length })),
  ];
}

/**
 * @param {string} title
 * @param {Subject & {paths?: string[]}} subject
 */
export function offerUndo(title, subject) {
  const dialog = openDialog(title);

  /** @param {UndoReport} preview */
  async function carryOut({ digest, obstacle }) {
    /** @type {Reply<UndoReport>} */
    let reply;
    try {
      reply = await post('undo', { ...subject, digest, force: Boolean(obstacle) });
    } catch (error) {
      if (statusOf(error) !== 409) throw error;
      return showPreview(t('undo.stale'));
    }
    const { action, outcome, changeCount, run } = reply.data;
    tell('undone');
    tell('runs');
    if (outcome !== 'whole') return dialog.show([h('p', {}, t(`undo.outcome.${outcome}`)), notices(reply.notices)]);
    dialog.close();
    const opposite = action === 'undo' ? 'redo' : 'undo';
    const act = () => offerUndo(t(`${opposite}.title`), { project: subject.project, run });
    return toast(t(`${action}.done`, { count: changeCount }), { label: t(opposite), act });
  }

  /** @param {string} [warning] */
  async function showPreview(warning) {
    try {
      /** @type {Reply<UndoReport>} */
      const { data } = await post('preview', subject);
      const label = data.obstacle ? t(`${data.action}.anyway`) : t(data.action);
      const action = { label, isDangerous: Boolean(data.obstacle), act: () => carryOut(data) };
      dialog.show([warning && callout('bad', warning), ...previewOf(data, subject.project)], action);
    } catch (error) {
      const isGone = messageOf(error).includes('--project DIR');
      dialog.show([isGone ? callout('bad', prose(t('undo.gone'))) : failure(error, () => showPreview())]);
    }
  }

  dialog.show([loading()]);
  showPreview();
}
