// Lets the page in with a code, and locks it when the server no longer knows it.
import { enter, takeReloadCode } from './api.js';
import { toasts } from './dialog.js';
import { fill, h } from './dom.js';
import { listen } from './news.js';
import { emptyState, loading } from './parts.js';
import { takeCode } from './route.js';
import { showShell, topBar } from './shell.js';
import { followQuestions } from './waiting.js';
import { t } from './words.js';

/** @typedef {'entering' | 'open' | 'locked' | 'refused'} State */

/** @type {State} */
let state = 'entering';
let drawing = new AbortController();

function draw() {
  drawing.abort();
  fill(toasts);
  drawing = new AbortController();
  if (state === 'open') return showShell(draw, drawing.signal);
  const contents = state === 'entering' ? loading() : emptyState('lock', t(`locked.${state}`), t('locked.advice'));
  document.title = state === 'entering' ? 'stile' : `${t('title.locked')} · stile`;
  return fill(document.body, topBar(draw), h('main', {}, h('div', 'column', contents)));
}

/** @param {State} next */
function become(next) {
  state = next;
  draw();
}

async function stayOpen() {
  const session = new AbortController();
  followQuestions(session.signal);
  become('open');
  // A browser does not freeze a tab in the background while that holds a lock.
  await navigator.locks.request('listening', { mode: 'shared' }, () => listen(session.signal));
  session.abort();
  become('locked');
}

/** @param {(string | null | undefined)[]} codes */
async function enterWith(...codes) {
  become('entering');
  for (const code of codes) {
    if (code && (await enter(code))) return stayOpen();
  }
  return become(codes[0] ? 'refused' : 'locked');
}

addEventListener('hashchange', () => {
  const code = takeCode();
  // An open page may be one whose server has just been started again.
  if (code && state === 'open') enter(code);
  else if (code) enterWith(code);
});
enterWith(takeCode(), takeReloadCode());
