// The files that a run, a range or a session has changed, each with its diff. More are fetched as the end comes near.
/** @import { Child } from './dom.js' */
/** @import { ChangedFile, FilePage, Reply } from './types.js' */
import { longDiff, parseDiff } from './diff.js';
import { arrange, button, code, h } from './dom.js';
import { shortPath } from './format.js';
import { icon } from './icons.js';
import { watchNearness } from './nearness.js';
import { failure, pill } from './parts.js';
import { t } from './words.js';

const TONES = /** @type {const} */ ({ added: 'good', deleted: 'bad', modified: 'warn', moved: 'live' });

/** A longer diff starts folded, so that the files after it can be found. */
const MOST_UNFOLDED_LINES = 1500;

/**
 * @typedef {object} FileSource
 * @property {(from: number) => Promise<Reply<FilePage>>} fetch
 * @property {string} [project]
 * @property {(file: ChangedFile) => Child} [before] a control in front of its name
 * @property {(file: ChangedFile) => Child} [after]
 */

/** @param {ChangedFile} file */
export function changePill({ change }) {
  return pill(t(`file.${change}`), TONES[change]);
}

/**
 * @param {ChangedFile} file
 * @param {string} [project]
 */
export function nameOf({ path, isFolder }, project) {
  return shortPath(path, project) + (isFolder ? '/' : '');
}

/** @param {ChangedFile} file */
function remarks(file) {
  const [oldMode, mode] = [file.oldMode?.slice(-4), file.mode?.slice(-4)];
  return [
    oldMode && mode && oldMode !== mode && t('file.mode', { old: oldMode, new: mode }),
    file.oldTarget && t('file.oldLink', { target: file.oldTarget }),
    file.target && t('file.link', { target: file.target }),
    file.owner && t('file.owner', { owner: file.owner }),
    file.protection && t(file.isNeverApplied ? 'file.neverApplied' : 'file.protected', { why: file.protection }),
    file.isCut && t('file.cut'),
    ...(file.notes ?? []),
  ].map((text) => text && h('p', 'remark', text));
}

/**
 * @param {ChangedFile} file
 * @param {FileSource} source
 */
function fileElement(file, { project, before, after }) {
  const lines = file.diff ? parseDiff(file.diff.slice(0, -1).split('\n')) : [];
  const [added, removed] = ['added', 'removed'].map((kind) => lines.filter((line) => line.kind === kind).length);
  const path = nameOf(file, project);
  const body = h('div');
  const name = code(file.from ? `${shortPath(file.from, project)} → ${path}` : path);
  const toggle = lines.length
    ? h('button', { class: 'name', click: () => unfold(!body.firstChild) }, icon('next'), name)
    : undefined;

  /** @param {boolean} isOpen */
  function unfold(isOpen) {
    toggle?.setAttribute('aria-expanded', `${isOpen}`);
    arrange(body, isOpen && lines.length ? [longDiff(lines)] : []);
  }

  unfold(lines.length <= MOST_UNFOLDED_LINES);
  const tags = h(
    'span',
    'tags',
    added && h('span', 'plus', `+${t('number', { count: added })}`),
    removed && h('span', 'minus', `−${t('number', { count: removed })}`),
    file.isUndone ? pill(t('undone.all')) : file.changedAgain && pill(t('file.changedAgain')),
    file.conflict && pill(t('file.conflict'), 'bad'),
    changePill(file),
    after?.(file),
  );
  const header = h('header', {}, before?.(file), toggle ?? h('span', 'name', name), tags);
  return h('article', { class: 'file', 'aria-label': path }, header, remarks(file), body);
}

/** @param {FileSource} source */
export function fileList(source) {
  const list = h('div', 'files');
  const tail = h('div', 'tail');
  /** @type {ChangedFile[]} */
  let files = [];
  /** @type {Map<string, HTMLElement>} */
  let elements = new Map();
  let total = 0;
  let isFetching = false;

  function show() {
    /** @type {[string, ChangedFile][]} */
    const keyed = files.map((file) => [JSON.stringify(file), file]);
    elements = new Map(keyed.map(([key, file]) => [key, elements.get(key) ?? fileElement(file, source)]));
    arrange(list, [...elements.values()]);
    const more = button(t('file.more', { count: total - files.length }), fetchMore, 'quiet');
    arrange(tail, files.length < total ? [more] : []);
    watchNearness(more, (isNear) => isNear && fetchMore());
  }

  async function fetchMore() {
    if (isFetching) return;
    const known = files;
    isFetching = true;
    try {
      const { data } = await source.fetch(known.length);
      if (files === known) [files, total] = [[...known, ...data.files], data.total];
      show();
    } catch (error) {
      arrange(tail, [failure(error, fetchMore)]);
    }
    isFetching = false;
  }

  return {
    element: h('div', {}, list, tail),
    /** Reads as many again as are shown. */
    async load() {
      const first = await source.fetch(0);
      const fresh = [...first.data.files];
      for (let more = fresh; more.length && fresh.length < Math.min(files.length, first.data.total); ) {
        more = (await source.fetch(fresh.length)).data.files;
        fresh.push(...more);
      }
      [files, total] = [fresh, first.data.total];
      show();
      return first;
    },
    clear() {
      [files, total] = [[], 0];
      show();
    },
  };
}
