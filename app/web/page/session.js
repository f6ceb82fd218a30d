// One session of an isolated mode: how it differs from the real files, and which of that to apply.
/** @import { ChangedFile, Reply, Session, SessionPreview } from './types.js' */
import { get, post, statusOf } from './api.js';
import { openDialog, toast } from './dialog.js';
import { button, code, fill, h } from './dom.js';
import { changePill, fileList, nameOf } from './files.js';
import { moment, shortPath } from './format.js';
import { loader, tell } from './news.js';
import { callout, facts, failure, loading, notices, pill, shortList } from './parts.js';
import { link } from './route.js';
import { t, wordsFor } from './words.js';

/** @param {Session} session */
export function modeOf({ mode }) {
  return wordsFor(`value.mode.${mode}`) ?? mode;
}

/** @param {string} name */
function offerRemoval(name) {
  const dialog = openDialog(t('session.removeTitle', { name }));
  async function act() {
    await post('session/remove', { name });
    dialog.close();
    location.replace(link('sessions'));
    tell('sessions');
  }
  dialog.show([h('p', {}, t('session.removeLead'))], { label: t('remove'), isDangerous: true, act });
}

/**
 * @param {SessionPreview} preview
 * @param {string} [project]
 */
function previewOf({ files, total, conflictCount }, project) {
  /** @param {ChangedFile} file */
  const line = (file) =>
    h(
      'li',
      {},
      changePill(file),
      h('span', 'grow', code(nameOf(file, project))),
      file.protection && pill(t('session.isProtected'), 'warn'),
      file.conflict && pill(t('file.conflict'), 'bad'),
    );
  return [
    h('p', {}, total ? t('session.applyLead', { count: total }) : t('undo.nothing')),
    conflictCount && callout('bad', t('session.conflicts', { count: conflictCount })),
    files.some((file) => file.protection) && callout('warn', t('session.protected')),
    total && shortList(files, 12, line),
    total > files.length && h('p', 'muted', t('andMore', { count: total - files.length })),
  ];
}

/**
 * @param {Session} session
 * @param {string[] | undefined} paths or none for all
 * @param {() => void} onChange
 */
function offerApply({ name, projects }, paths, onChange) {
  const dialog = openDialog(t('session.applyTitle', { name }));

  /** @param {SessionPreview} preview */
  async function carryOut({ digest, conflictCount }) {
    /** @type {Reply<{isWhole: boolean}>} */
    let reply;
    try {
      reply = await post('session/apply', { name, paths, digest, force: conflictCount > 0 });
    } catch (error) {
      if (statusOf(error) !== 409) throw error;
      return showPreview(t('session.stale'));
    } finally {
      onChange();
    }
    const outcome = h('p', {}, t(reply.data.isWhole ? 'session.appliedMost' : 'session.notApplied'));
    if (reply.notices.length) return dialog.show([outcome, notices(reply.notices)]);
    dialog.close();
    return toast(t('session.applied'));
  }

  /** @param {string} [warning] */
  async function showPreview(warning) {
    try {
      /** @type {Reply<SessionPreview>} */
      const { data } = await post('session/preview', { name, paths });
      const label = t(data.conflictCount ? 'session.overwrite' : 'session.apply');
      const action = {
        label,
        isDangerous: data.files.some((file) => file.conflict || file.protection),
        act: () => carryOut(data),
      };
      dialog.show(
        [warning && callout('bad', warning), ...previewOf(data, projects?.[0])],
        data.total ? action : undefined,
      );
    } catch (error) {
      dialog.show([failure(error, () => showPreview())]);
    }
  }

  dialog.show([loading()]);
  showPreview();
}

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 */
export function sessionDetails(session, signal) {
  const { name, projects = [], created } = session;
  /** @type {Map<HTMLInputElement, ChangedFile>} */
  const boxes = new Map();
  const ticked = () => [...boxes].filter(([box]) => box.isConnected && box.checked).map(([, file]) => file.path);
  const applyTicked = button('', () => offerApply(session, ticked(), load), 'primary');
  const applyAll = button(t('session.applyAll'), () => offerApply(session, undefined, load));
  const state = h('div', {}, loading());

  function count() {
    fill(applyTicked, t('session.applyTicked', { count: ticked().length }));
    applyTicked.disabled = !ticked().length;
  }

  /** @param {ChangedFile} file */
  function tickBox(file) {
    const label = t('session.tick', { path: nameOf(file, projects[0]) });
    const box = h('input', { type: 'checkbox', 'aria-label': label, disabled: file.isNeverApplied, change: count });
    boxes.set(box, file);
    return box;
  }

  const list = fileList({
    project: projects[0],
    before: tickBox,
    fetch: (from) => get('session', { name, from }, signal),
  });
  const load = loader(
    async () => {
      const reply = await list.load();
      fill(
        state,
        notices(reply.notices),
        h('p', 'hint', reply.data.total ? t('session.differences', { count: reply.data.total }) : t('session.same')),
      );
      applyAll.disabled = !reply.data.total;
      count();
    },
    (error) => fill(state, failure(error, load)),
    signal,
  );

  count();
  load();
  const about = facts([
    [t('key.mode'), modeOf(session)],
    projects.length && [t('projects'), ...projects.map((path) => h('div', {}, code(shortPath(path))))],
    Date.parse(created) > 0 && [t('details.started'), moment(Date.parse(created))],
  ]);
  const actions = h(
    'div',
    'actions',
    applyTicked,
    applyAll,
    button(`${t('remove')}…`, () => offerRemoval(name), 'danger'),
  );
  return {
    load,
    element: h(
      'div',
      'details',
      h('header', 'summary', h('h2', {}, name), about),
      actions,
      h('div', 'section', state, list.element),
    ),
  };
}
