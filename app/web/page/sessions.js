// The screen of sessions.
/** @import { Reply, Session, View } from './types.js' */
import { get } from './api.js';
import { fill, h, slot } from './dom.js';
import { lastName } from './format.js';
import { holder } from './holder.js';
import { icon } from './icons.js';
import { hear, loader, watchActivity } from './news.js';
import { backLink, emptyState, failure, loading, markCurrent } from './parts.js';
import { link } from './route.js';
import { modeOf, sessionDetails } from './session.js';
import { t } from './words.js';

/** @param {Session} session */
function sessionLink(session) {
  const about = [modeOf(session), ...(session.projects ?? []).map(lastName)].join(' · ');
  const label = h('span', 'grow', h('span', 'label', session.name), h('span', 'muted', about));
  return h('a', { class: 'entry', href: link('sessions', { name: session.name }) }, icon('layers'), label);
}

/** @type {View} */
export function sessionsView(signal) {
  const list = slot(h('div'), (/** @type {Session[]} */ all) => all.map(sessionLink));
  const place = h('div');
  const panes = h(
    'div',
    'panes sessions',
    h(
      'nav',
      { class: 'pane scroller', 'data-name': 'list', 'aria-label': t('nav.sessions') },
      h('div', 'pane-title', h('h1', {}, t('nav.sessions'))),
      list.element,
    ),
    h(
      'section',
      { class: 'pane scroller', 'data-name': 'details', tabindex: 0 },
      h('div', 'details-top', backLink(link('sessions'), t('nav.sessions'))),
      place,
    ),
  );
  const element = h('div', 'screen', loading());
  const chosen = holder(sessionDetails, signal);
  /** @type {Session[] | undefined} */
  let sessions;
  let name = '';

  function update() {
    if (!sessions) return;
    const session = sessions.find((each) => each.name === name) ?? sessions[0];
    if (!session)
      return fill(element, h('div', 'column', emptyState('layers', t('sessions.none'), t('sessions.noneAdvice'))));
    if (!panes.isConnected) fill(element, panes);
    panes.dataset.shown = session.name === name ? 'details' : 'list';
    list.update(sessions);
    markCurrent(list.element, link('sessions', { name: session.name }));
    const fresh = chosen.take(session);
    if (fresh) fill(place, fresh.element);
  }

  const load = loader(
    async () => {
      /** @type {Reply<{sessions: Session[]}>} */
      const { data } = await get('sessions', {}, signal);
      sessions = data.sessions;
      chosen.thing?.load();
      update();
    },
    (error) => fill(element, h('div', 'column', failure(error, load))),
    signal,
  );

  hear('sessions', load, signal);
  addEventListener('focus', load, { signal });
  watchActivity((_, hasChanged) => hasChanged && load(), load, signal);
  return {
    element,
    show(params) {
      name = params.get('name') ?? '';
      update();
    },
  };
}
