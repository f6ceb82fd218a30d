// One question, with all that is needed to answer it.
/** @import { Question, Target } from './types.js' */
import { messageOf, post, statusOf } from './api.js';
import { toast } from './dialog.js';
import { wholeDiff } from './diff.js';
import { code, fill, h } from './dom.js';
import { capital, clockTime, lastName, sentence, shortPath, shortTask, size } from './format.js';
import { tell } from './news.js';
import { callout, facts, pill } from './parts.js';
import { link } from './route.js';
import { titleOf } from './waiting.js';
import { language, t, wordsFor } from './words.js';

/** A card that has just come, or moved, takes no answer for this long: the key or click was meant for another. */
const ARMING_MS = 600;

const SHOWN_FRAMES = 8;

/** @param {string[]} texts */
function lines(texts) {
  return texts.map((text) => h('div', {}, code(text)));
}

/** @param {Target} target */
function targetLine(target) {
  const amount = t(target.more ? 'card.moreFiles' : 'card.files', { count: target.files, size: size(target.bytes) });
  return h('div', {}, code(shortPath(target.path)), ' ', h('span', 'muted', target.absent ? t('card.absent') : amount));
}

/** @param {Question} question */
function stakes(question) {
  const { host, port, path, op, targets, denials, grant, stack } = question;
  const frames = stack?.slice(0, SHOWN_FRAMES).map((frame) => `${frame.function ?? '?'} (${lastName(frame.module)})`);
  return facts([
    [t('card.why'), sentence(question.words[language()].reason ?? question.reason)],
    path && !host && [t('card.path'), code(shortPath(path)), op && h('span', 'muted', ` ${op}`)],
    host && [t('card.host'), code(port ? `${host}:${port}` : host)],
    targets?.length && [t('card.atStake'), ...targets.map(targetLine)],
    denials?.length && [
      t('card.refused'),
      ...lines(denials.map((each) => each.replace(/(?<=^\S+ ).*/s, (rest) => shortPath(rest)))),
    ],
    grant?.length && [t('card.grant'), ...lines(grant.map((each) => shortPath(each)))],
    [t('card.folder'), code(shortPath(question.cwd))],
    [t('card.startedBy'), ...startedBy(question)],
    frames?.length && [t('card.stack'), ...lines(frames)],
  ]);
}

/** @param {Question} question */
function startedBy({ chain, origin, command, agent }) {
  const programs = chain?.length && h('div', {}, code(chain.join(' › ')));
  const run = origin && origin.command !== command && h('div', 'origin', code(origin.command));
  return programs || run ? [programs, run] : [agent ? t('card.agentItself', { agent }) : t('card.given')];
}

/** @param {Question} question what the lasting answers would save */
function consequences({ kind, choices, prefix, project, projects, risk }) {
  const saved =
    choices.includes('always') &&
    wordsFor(`card.always.${kind}`)?.replace('{project}', () => shortPath(projects?.[0] ?? ''));
  const always = project && [t('card.always', { project: shortPath(project) }), risk === 'git' && t('card.alwaysGit')];
  return h(
    'div',
    'consequences',
    prefix && h('p', {}, t('card.prefix'), ' ', code(prefix)),
    saved && h('p', {}, saved),
    always && h('p', {}, always.filter(Boolean).join(' ')),
  );
}

/** @param {Question} question */
function heading(question) {
  const { agent, task, run, time } = question;
  const project = question.projects?.[0];
  return h(
    'header',
    {},
    h('h2', {}, titleOf(question)),
    h(
      'div',
      'tags',
      agent && pill(agent, 'live'),
      project && h('span', { class: 'pill', title: project }, lastName(project)),
      task && h('span', { class: 'pill', title: task }, t('task.named', { name: shortTask(task) })),
      h(
        'a',
        { class: 'muted', href: link('timeline', { project, run }), title: t('card.inTimeline') },
        clockTime(Date.parse(time)),
      ),
    ),
  );
}

/** @param {Question} question */
export function questionCard(question) {
  const words = question.words[language()];
  const problem = h('div', { role: 'alert' });
  let isArmed = false;
  let isSent = false;
  let timer = 0;

  const buttons = question.choices.map((choice, place) => {
    const label = wordsFor(`choice.${question.kind}.${choice}`) ?? capital(words.choices[choice] ?? choice);
    const key = question.keys[choice];
    const attributes = {
      class: place ? 'button' : 'button primary',
      'aria-keyshortcuts': key,
      click: () => answer(choice),
    };
    return h('button', attributes, label, h('kbd', { 'aria-hidden': 'true' }, key));
  });

  function showReadiness() {
    buttons.forEach((control) => control.setAttribute('aria-disabled', `${!isArmed || isSent}`));
  }

  /** @param {string} choice */
  async function answer(choice) {
    if (!isArmed || isSent) return;
    isSent = true;
    showReadiness();
    try {
      await post('answer', { id: question.id, choice });
    } catch (error) {
      isSent = false;
      showReadiness();
      if ([404, 409].includes(statusOf(error))) toast(t('card.tooLate'));
      else fill(problem, callout('bad', sentence(messageOf(error))));
    }
    tell('questions');
  }

  const element = h(
    'article',
    { class: 'card question', tabindex: -1, 'aria-label': titleOf(question) },
    heading(question),
    h('pre', 'command', code(question.command)),
    words.cautions.length &&
      callout(
        'warn',
        words.cautions.map((caution) => h('p', {}, capital(caution))),
      ),
    stakes(question),
    question.diff && wholeDiff(question.diff),
    h('footer', {}, h('div', 'choices', buttons), consequences(question), problem),
  );

  return {
    element,
    /** @param {string} key */
    press(key) {
      const choice = question.choices.find((name) => question.keys[name] === key);
      if (choice) answer(choice);
    },
    holdBack() {
      clearTimeout(timer);
      isArmed = false;
      showReadiness();
      timer = setTimeout(() => {
        isArmed = true;
        showReadiness();
      }, ARMING_MS);
    },
  };
}
