// What a run is called, and how it stands.
/** @import { IconName } from './icons.js' */
/** @import { Tone } from './parts.js' */
/** @import { Row, Subject } from './types.js' */
import { lastName, shortPath, shortTask, withoutShell } from './format.js';
import { t, wordsFor } from './words.js';

const EDIT_WAS_ASKED = 2;

/** @param {Row} row */
export function isRedo(row) {
  return row.isUndo && row.command.startsWith('stile redo');
}

/**
 * An edit is its tool and its files.
 * @param {{command: string, tool?: string}} run
 * @param {string} [project]
 */
export function commandOf({ command, tool }, project) {
  if (!tool) return withoutShell(command);
  return [tool, ...command.split('\n').map((path) => shortPath(path, project))].join(' ').trim();
}

/** @param {Row} row */
export function labelOf(row) {
  if (!row.isUndo) return commandOf(row, row.project) || t('status.noStart');
  const [words = '', paths] = row.command.split(/ -- (.*)/s);
  const [task, turn] = ['task', 'turn'].map((name) =>
    new RegExp(`'--${name}=([^']+)|--${name}=(\\S+)`).exec(words)?.slice(1).find(Boolean),
  );
  const whole = task
    ? titleOf({ task, turn })
    : row.behind && !words.includes('--since') && commandOf(row.behind, row.project);
  const what = paths?.replaceAll(`${row.project}/`, '') || whole;
  return what ? t(isRedo(row) ? 'redo' : 'undo') + t('colon') + what : row.command;
}

/**
 * @param {Row} row
 * @returns {{text: string, tone: Tone, picture: IconName}}
 */
export function stateOf(row) {
  const { live, outcome, status, tool } = row;
  if (live) return { text: t(outcome ? 'status.background' : 'status.running'), tone: 'live', picture: 'dot' };
  if (!outcome) return { text: t('status.killed'), tone: 'bad', picture: 'cross' };
  if (row.isUndo) {
    const action = isRedo(row) ? 'redo' : 'undo';
    return {
      text: t(status ? `status.${action}InPart` : `status.${action}`),
      tone: status ? 'warn' : 'plain',
      picture: action,
    };
  }
  if (tool && status === EDIT_WAS_ASKED) return { text: t('status.editAsked'), tone: 'warn', picture: 'pencil' };
  if (tool)
    return { text: t(status ? 'status.editRefused' : 'status.edit'), tone: status ? 'bad' : 'good', picture: 'pencil' };
  if (row.limit) {
    const whose = outcome === 'limit' ? 'limit' : 'limitLater';
    return { text: t(`${whose}.${row.limit}`), tone: 'warn', picture: 'warning' };
  }
  if (outcome === 'exited' && !status) return { text: t('status.succeeded'), tone: 'good', picture: 'check' };
  if (outcome === 'exited') return { text: t('status.failed', { status }), tone: 'bad', picture: 'cross' };
  return { text: wordsFor(`outcome.${outcome}`) ?? outcome, tone: 'warn', picture: 'warning' };
}

/** @param {Subject} subject */
export function titleOf({ project, task, turn }) {
  if (task && turn) return t('turn.ofTask', { turn, name: shortTask(task) });
  if (task) return t('task.named', { name: shortTask(task) });
  return project ? lastName(project) : t('projects.all');
}
