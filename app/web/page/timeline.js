// The timeline: projects and tasks, their runs, and the details of what is chosen. A narrow window shows one of those.
/** @import { Activity, Project, Projects, Reply, Subject, View } from './types.js' */
import { get } from './api.js';
import { details } from './details.js';
import { fill, h, isShortcut, slot } from './dom.js';
import { lastName, shortTask } from './format.js';
import { holder } from './holder.js';
import { icon } from './icons.js';
import { loader, tell, watchActivity } from './news.js';
import { backLink, failure, markCurrent } from './parts.js';
import { projectTree } from './project-tree.js';
import { link } from './route.js';
import { runList } from './run-list.js';
import { t } from './words.js';

const TYPING_PAUSE_MS = 250;
const PERIODS = /** @type {const} */ (['1h', 'today', '7d', '3650d']);

/** @typedef {Subject & {text?: string, pane?: string}} Place */

/**
 * @param {Place} place
 * @returns {Subject}
 */
function subjectOf({ project, task, turn, run, since }) {
  if (run) return { run };
  if (task) return { project, task, turn };
  return { project, since: since ?? 'today' };
}

/** @param {Place} place */
function periodChooser({ project, text, since = 'today' }) {
  const choices = PERIODS.map((period) =>
    h(
      'a',
      { href: link('timeline', { project, text, since: period }), 'aria-current': period === since && 'true' },
      t(`period.${period}`),
    ),
  );
  return h('nav', { class: 'segments', 'aria-label': t('period') }, choices);
}

/** @param {Place} place */
function listHeading({ project, task, text }) {
  const title = task ? t('task.named', { name: shortTask(task) }) : project ? lastName(project) : t('projects.all');
  const overview = h(
    'a',
    { class: 'button small', href: link('timeline', { project, task, text, pane: 'details' }) },
    t('timeline.overview'),
  );
  return [backLink(link('timeline', { project, task, pane: 'tree' }), t('projects')), h('h1', {}, title), overview];
}

/** @type {View} */
export function timelineView(signal) {
  /** @type {Place} */
  let place = {};
  /** @type {Activity | undefined} */
  let activity;
  let typing = 0;

  const treeStates = new Map();
  const tree = slot(h('div'), (/** @type {Project[]} */ projects) => projectTree(projects, treeStates));
  const problem = h('div');
  const heading = slot(h('div', 'pane-title'), listHeading);
  const search = h('input', {
    type: 'search',
    placeholder: t('timeline.search'),
    'aria-label': t('timeline.search'),
    maxlength: 500,
    input: onTyping,
  });
  const listPlace = h('div', 'pane-body');
  const detailsPlace = h('div');
  const detailsTop = slot(h('div', 'details-top'), (/** @type {Place} */ { project, task, text, run, since }) => [
    backLink(link('timeline', { project, task, text }), t('timeline.commands')),
    !run && !task && periodChooser({ project, text, since }),
  ]);
  const detailsPane = h(
    'section',
    { class: 'pane scroller', 'data-name': 'details', 'aria-label': t('timeline.details'), tabindex: 0 },
    detailsTop.element,
    detailsPlace,
  );
  const element = h(
    'div',
    'panes timeline',
    h('nav', { class: 'pane scroller', 'data-name': 'tree', 'aria-label': t('projects') }, tree.element),
    h(
      'section',
      { class: 'pane', 'data-name': 'list', 'aria-label': t('timeline.commands') },
      heading.element,
      h('label', 'search', icon('search'), search),
      problem,
      listPlace,
    ),
    detailsPane,
  );
  const list = holder(runList, signal);
  const chosen = holder(details, signal);

  function onTyping() {
    clearTimeout(typing);
    typing = setTimeout(() => {
      typing = 0;
      if (!signal.aborted)
        location.replace(link('timeline', { project: place.project, task: place.task, text: search.value.trim() }));
    }, TYPING_PAUSE_MS);
  }

  function markTree() {
    markCurrent(tree.element, link('timeline', { project: place.project, task: place.task }));
  }

  /** @param {unknown} error */
  const showFailure = (error) =>
    fill(
      problem,
      failure(error, () => tell('runs')),
    );
  const loadTree = loader(
    async () => {
      /** @type {Reply<Projects>} */
      const { data } = await get('projects', {}, signal);
      tree.update(data.projects);
      markTree();
    },
    showFailure,
    signal,
  );

  watchActivity(
    (now, hasChanged) => {
      if (activity) chosen.thing?.refresh(now, hasChanged);
      activity = now;
      fill(problem);
      list.thing?.refresh(now, hasChanged);
      if (hasChanged) loadTree();
    },
    showFailure,
    signal,
  );

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const leavesSearch = step === 1 && event.target === search && !event.isComposing;
    if (!leavesSearch && !isShortcut(event)) return;
    if (event.key === '/') search.focus();
    else if (step && !detailsPane.contains(document.activeElement)) list.thing?.move(step);
    else return;
    event.preventDefault();
  }

  document.addEventListener('keydown', onKey, { signal });

  /** @param {URLSearchParams} params */
  function show(params) {
    place = Object.fromEntries(params);
    const { project, task, text, run, turn, since, pane } = place;
    element.dataset.shown = pane ?? (run || turn || since ? 'details' : 'list');
    if (!typing && search.value.trim() !== (text ?? '')) search.value = text ?? '';
    heading.update({ project, task, text });
    detailsTop.update(place);
    markTree();
    const newList = list.take({ project, task, text });
    if (newList) fill(listPlace, newList.element);
    if (activity) newList?.refresh(activity, true);
    list.thing?.select(link('timeline', { project, task, text, run, turn }));
    const newDetails = chosen.take(subjectOf(place));
    if (newDetails) {
      fill(detailsPlace, newDetails.element);
      detailsPane.scrollTop = 0;
    }
    // In a narrow window, the pane that had the focus is gone.
    if (element.querySelector(':focus')?.checkVisibility() === false) {
      element
        .querySelector(/** @type {'a'} */ (`[data-name=${CSS.escape(element.dataset.shown)}] a`))
        ?.focus({ preventScroll: true });
    }
  }

  return { element, show };
}
