// The runs of a project or a task, newest first, under a heading for each turn. Older ones come as the end draws near.
/** @import { Activity, Reply, Row } from './types.js' */
import { get, statusOf } from './api.js';
import { arrange, button, code, fill, h } from './dom.js';
import { clockTime, day, lastName, shortTask } from './format.js';
import { icon } from './icons.js';
import { watchNearness } from './nearness.js';
import { loader } from './news.js';
import { emptyState, failure, loading, markCurrent, pill } from './parts.js';
import { link } from './route.js';
import { labelOf, stateOf } from './run-words.js';
import { t } from './words.js';

/** @typedef {{project?: string, task?: string, text?: string}} Scope */

/**
 * @param {Row} row
 * @param {Scope} scope
 */
function rowElement(row, scope) {
  const { text, tone, picture } = stateOf(row);
  const marks = [
    h('span', {}, clockTime(row.started * 1000)),
    row.project && row.project !== scope.project && h('span', {}, lastName(row.project)),
    h('span', ['good', 'plain'].includes(tone) ? 'unshown' : tone, text),
    row.changes && h('span', {}, t('count.files', { count: row.changes })),
    row.undone && pill(t(`undone.${row.undone}`)),
    row.refusals && pill(t('count.refusals', { count: row.refusals }), 'bad'),
    row.outside && pill(t('status.outside'), 'warn'),
  ];
  const href = link('timeline', { ...scope, run: row.run });
  return h(
    'a',
    { class: row.undone === 'all' ? 'run undone' : 'run', href },
    h('span', `mark ${tone}`, icon(picture)),
    code(labelOf(row)),
    h('span', 'marks', marks),
  );
}

/**
 * @param {Row} row
 * @param {Scope} scope
 */
function headingElement({ task, turn, agent, project, started }, scope) {
  const when = h('span', 'muted', day(started * 1000));
  if (!task) return h('div', 'group', when);
  const href = link('timeline', { project: scope.project ?? project, task, text: scope.text, turn });
  const owner = !scope.task && h('span', 'muted owner', [agent, shortTask(task)].filter(Boolean).join(' · '));
  return h('a', { class: 'group', href }, h('strong', {}, t('turn.named', { turn })), owner, when, icon('next'));
}

/**
 * @param {Scope} scope
 * @param {AbortSignal} signal
 */
export function runList(scope, signal) {
  const list = h('div', 'runs');
  const tail = h('div', 'tail', loading());
  const element = h('div', 'scroller', list, tail);
  /** @type {Row[]} */
  let rows = [];
  /** @type {Map<string, HTMLElement>} */
  let elements = new Map();
  /** @type {Activity | undefined} as it was before the rows were read */
  let basis;
  /** @type {Activity | undefined} */
  let latest;
  let hasMore = false;
  let wantsMore = false;
  let current = '';

  function showTail() {
    const more = button(t('timeline.older'), fetchOlder, 'quiet');
    watchNearness(more, (isNear) => isNear && fetchOlder());
    if (rows.length) fill(tail, hasMore && more);
    else if (scope.text) fill(tail, emptyState('search', t('timeline.noMatch'), t('timeline.noMatchAdvice')));
    else fill(tail, emptyState('timeline', t('timeline.none'), t('timeline.noneAdvice')));
  }

  function show() {
    const focused = list.querySelector(':focus')?.getAttribute('href');
    const before = elements;
    let group = '';
    elements = new Map();
    /** @type {(key: string, make: () => HTMLElement) => unknown} */
    const add = (key, make) => elements.set(key, before.get(key) ?? make());
    for (const row of rows) {
      const own = `${row.task} ${row.turn} ${new Date(row.started * 1000).getDate()}`;
      if (own !== group) add(`${own} ${row.run}`, () => headingElement(row, scope));
      group = own;
      add(JSON.stringify(row), () => rowElement(row, scope));
    }
    arrange(list, [...elements.values()]);
    markCurrent(list, current);
    if (focused && !list.querySelector(':focus'))
      list.querySelector(/** @type {'a'} */ (`a[href="${CSS.escape(focused)}"]`))?.focus({ preventScroll: true });
    showTail();
  }

  /**
   * @param {Record<string, string | undefined>} bounds
   * @returns {Promise<Reply<{rows: Row[], hasMore: boolean}>>}
   */
  function fetchRows(bounds) {
    return get('timeline', { ...scope, ...bounds }, signal);
  }

  /**
   * Only the new runs and the live ones can have changed, unless something was undone or pruned.
   * @param {Activity} then
   * @param {Activity} now
   */
  async function readChanged(then, now) {
    const isAll = then.latestUndo !== now.latestUndo || then.oldest !== now.oldest || now.count < then.count;
    const from = (isAll && rows.at(-1)?.run) || then.latest;
    const also = [...new Set([...then.live, ...rows.filter((row) => row.live).map((row) => row.run)])]
      .slice(-500)
      .join(' ');
    /** @type {Row[]} */
    const fresh = [];
    for (let isCut = true; isCut; ) {
      const { data } = await fetchRows({ from, also, before: fresh.at(-1)?.run });
      fresh.push(...data.rows);
      isCut = data.hasMore;
    }
    const oldest = hasMore ? (rows.at(-1)?.run ?? '') : '';
    const merged = new Map(
      [...rows.filter((row) => row.run < from), ...fresh.filter((row) => row.run >= oldest)].map((row) => [
        row.run,
        row,
      ]),
    );
    rows = [...merged.values()].sort((a, b) => (a.run < b.run ? 1 : -1));
  }

  async function read() {
    const now = latest;
    if (!now) return;
    if (basis && basis !== now) await readChanged(basis, now);
    if (!basis || wantsMore) {
      const { data } = await fetchRows({ before: rows.at(-1)?.run });
      [rows, hasMore, wantsMore] = [[...rows, ...data.rows], data.hasMore, false];
    }
    basis = now;
    show();
  }

  /** @param {unknown} error */
  function showFailure(error) {
    // The whole task has been pruned.
    if (statusOf(error) === 404) [rows, basis, hasMore] = [[], undefined, false];
    show();
    fill(tail, failure(error, load));
  }

  const load = loader(read, showFailure, signal);

  function fetchOlder() {
    wantsMore = true;
    load();
  }

  return {
    element,
    /**
     * @param {Activity} activity
     * @param {boolean} hasChanged
     */
    refresh(activity, hasChanged) {
      if (!hasChanged && !rows.some((row) => row.live) && !(scope.text && activity.live.length)) return;
      latest = activity;
      load();
    },
    /** @param {number} step of the focus among the links, from the chosen one if none has it */
    move(step) {
      const links = [...list.querySelectorAll('a')];
      const focused = links.findIndex((each) => each === document.activeElement);
      const chosen = links.findIndex((each) => each.hasAttribute('aria-current'));
      links[focused < 0 ? Math.max(chosen, 0) : focused + step]?.focus();
    },
    /** @param {string} href */
    select(href) {
      current = href;
      markCurrent(list, href);
    },
  };
}
