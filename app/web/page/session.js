// One session of an isolated mode: how it differs from the real files, and which of that to apply.
/** @import { ChangedFile, Reply, Session } from './types.js' */
import { get, post } from './api.js';
import { openDialog, toast } from './dialog.js';
import { button, code, fill, h } from './dom.js';
import { fileList } from './files.js';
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
 * Only a conflict that was shown is overwritten.
 * @param {string} name
 * @param {ChangedFile[] | undefined} files or none for all
 */
function requestsFor(name, files) {
  if (!files) return [{ name }];
  return [true, false]
    .map((force) => ({
      name,
      force,
      paths: files.filter((file) => Boolean(file.conflict) === force).map((file) => file.path),
    }))
    .filter(({ paths }) => paths.length);
}

/**
 * @param {Session} session
 * @param {ChangedFile[] | undefined} files or none for all
 * @param {() => void} onChange
 */
function offerApply({ name, projects }, files, onChange) {
  const dialog = openDialog(t('session.applyTitle', { name }));
  const hasConflicts = files?.some((file) => file.conflict);
  const hasProtected = files?.some((file) => file.protection);

  async function act() {
    const told = [];
    let isWhole = true;
    try {
      for (const request of requestsFor(name, files)) {
        /** @type {Reply<{isWhole: boolean}>} */
        const reply = await post('session/apply', request);
        told.push(...reply.notices);
        isWhole &&= reply.data.isWhole;
      }
    } finally {
      onChange();
    }
    if (told.length || !isWhole)
      return dialog.show([
        h('p', {}, t(isWhole ? 'session.appliedMost' : 'session.notApplied')),
        notices(told.filter((line) => !line.includes('--force'))),
      ]);
    dialog.close();
    return toast(t('session.applied'));
  }

  /** @param {ChangedFile} file */
  const line = (file) =>
    h(
      'li',
      {},
      pill(t(`file.${file.change}`)),
      h('span', 'grow', code(shortPath(file.path, projects?.[0])), file.isFolder && ` ${t('session.wholeFolder')}`),
      file.conflict && pill(t('file.conflict'), 'bad'),
    );
  dialog.show(
    [
      h('p', {}, t(files ? 'session.applyLead' : 'session.applyAllLead')),
      hasConflicts && callout('bad', t('session.conflicts')),
      hasProtected && callout('warn', t('session.protected')),
      files && shortList(files, 12, line),
    ],
    { label: t(hasConflicts ? 'session.overwrite' : 'session.apply'), isDangerous: hasConflicts || hasProtected, act },
  );
}

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 */
export function sessionDetails(session, signal) {
  const { name, projects = [], created } = session;
  /** @type {Map<HTMLInputElement, ChangedFile>} */
  const boxes = new Map();
  const ticked = () => [...boxes].filter(([box]) => box.isConnected && box.checked).map(([, file]) => file);
  const applyTicked = button('', () => offerApply(session, ticked(), load), 'primary');
  const applyAll = button(t('session.applyAll'), () => offerApply(session, undefined, load));
  const state = h('div', {}, loading());

  function count() {
    fill(applyTicked, t('session.applyTicked', { count: ticked().length }));
    applyTicked.disabled = !ticked().length;
  }

  /** @param {ChangedFile} file */
  function tickBox(file) {
    const label = t('session.tick', { path: shortPath(file.path, projects[0]) });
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
