// A unified diff, with line numbers. A long one is made a stretch at a time, and only near what is looked at.
import { button, fill, h } from './dom.js';
import { watchNearness } from './nearness.js';
import { t } from './words.js';

const LINES_AT_A_TIME = 150;
const LINE_HEIGHT_PX = 20;
const SHOWN_OF_A_LINE = 2000;

/** @typedef {{kind: 'added' | 'removed' | 'same' | 'meta', text: string, old?: number, new?: number}} Line */

/** @param {string[]} texts */
export function parseDiff(texts) {
  const hasHeader = texts[0]?.startsWith('--- ') && texts[1]?.startsWith('+++ ');
  let oldNumber = 0;
  let newNumber = 0;
  let isInHunk = false;
  return texts.slice(hasHeader ? 2 : 0).map(
    /** @returns {Line} */
    (whole) => {
      const text = whole.slice(1);
      if (whole[0] === '+') return { kind: 'added', text, new: isInHunk ? newNumber++ : undefined };
      if (whole[0] === '-') return { kind: 'removed', text, old: isInHunk ? oldNumber++ : undefined };
      if (whole[0] === ' ')
        return isInHunk ? { kind: 'same', text, old: oldNumber++, new: newNumber++ } : { kind: 'same', text };
      const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(whole);
      if (hunk) [isInHunk, oldNumber, newNumber] = [true, Number(hunk[1]), Number(hunk[2])];
      if (whole.startsWith('Binary files ')) return { kind: 'meta', text: t('diff.binary') };
      return { kind: 'meta', text: whole.startsWith('\\ ') ? t('diff.noNewline') : whole };
    },
  );
}

/**
 * @param {Line} line
 * @param {number} limit
 */
function lineElement(line, limit) {
  const text = h('code', {}, line.text.slice(0, limit));
  if (line.text.length > limit) {
    const label = t('diff.restOfLine', { count: line.text.length - limit });
    text.append(button(label, () => fill(text, line.text), 'small'));
  }
  const sign = { added: '+', removed: '-', same: '', meta: '' }[line.kind];
  const numbers = [line.old, line.new].map((number) => h('span', { class: 'number', 'data-number': number }));
  return h('div', `line ${line.kind}`, numbers, h('span', 'sign', sign), text);
}

/** @param {Line[]} lines */
function stretch(lines) {
  const element = h('div');
  element.style.minHeight = `${lines.length * LINE_HEIGHT_PX}px`;
  watchNearness(element, (isNear) => {
    if (isNear) {
      if (!element.firstChild)
        fill(
          element,
          lines.map((line) => lineElement(line, SHOWN_OF_A_LINE)),
        );
      element.style.minHeight = '';
    } else if (element.firstChild && element.offsetHeight) {
      element.style.minHeight = `${element.offsetHeight}px`;
      fill(element);
    }
  });
  return element;
}

/** @param {Line[]} lines */
function frame(lines) {
  const element = h('div', 'diff');
  const largest = lines.reduce((found, line) => Math.max(found, line.old ?? 0, line.new ?? 0), 0);
  element.style.setProperty('--digits', `${`${largest}`.length}`);
  return element;
}

/** @param {Line[]} lines */
export function longDiff(lines) {
  const element = frame(lines);
  for (let at = 0; at < lines.length; at += LINES_AT_A_TIME)
    element.append(stretch(lines.slice(at, at + LINES_AT_A_TIME)));
  return element;
}

/**
 * For a question, of whose change nothing may be folded away.
 * @param {string[]} texts
 */
export function wholeDiff(texts) {
  const lines = parseDiff(texts);
  const element = frame(lines);
  fill(
    element,
    lines.map((line) => lineElement(line, Infinity)),
  );
  return element;
}
