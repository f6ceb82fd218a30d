// The projects and their tasks.
/** @import { Project, Task } from './types.js' */
import { h } from './dom.js';
import { day, lastName, shortPath, shortTask } from './format.js';
import { icon } from './icons.js';
import { shortList } from './parts.js';
import { link } from './route.js';
import { t } from './words.js';

/** @param {number} count */
function liveMark(count) {
  return (
    count > 0 && h('span', { class: 'mark live', role: 'img', 'aria-label': t('count.live', { count }) }, icon('dot'))
  );
}

/**
 * @param {Task} task
 * @param {string} project
 */
function taskLink({ name, agent, turns, live, lastActivity }, project) {
  const about = [agent, t('count.turns', { count: turns }), day(lastActivity * 1000)].filter(Boolean).join(' · ');
  const label = h('span', 'grow', h('span', 'label', shortTask(name)), h('span', 'muted', about));
  return h(
    'li',
    {},
    h(
      'a',
      { class: 'entry task', href: link('timeline', { project, task: name }), title: name },
      label,
      liveMark(live),
    ),
  );
}

/**
 * @param {Project[]} projects
 * @param {Map<string, {isOpen?: boolean}>} states of the lists of tasks, by project
 */
export function projectTree(projects, states) {
  const all = h(
    'a',
    { class: 'entry', href: link('timeline') },
    icon('layers'),
    h('span', 'grow label', t('projects.all')),
  );
  const each = projects.map(({ path, isGone, live, tasks }) => {
    const state = states.get(path) ?? {};
    states.set(path, state);
    const place = isGone ? t('projects.gone', { path: shortPath(path) }) : shortPath(path);
    const label = h('span', 'grow', h('span', 'label', lastName(path)), h('span', 'muted', place));
    const entry = h(
      'a',
      { class: 'entry', href: link('timeline', { project: path }), title: path },
      icon('folder'),
      label,
      liveMark(live),
    );
    return h('div', 'project', entry, tasks.length && shortList(tasks, 6, (task) => taskLink(task, path), state));
  });
  return [all, ...each];
}
