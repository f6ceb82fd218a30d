// Keeps what a command chose readable as what it is: no character may be unseen, or move others about.

const UNSEEN = /(?:(?![ \t\u3000])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])+/gu;

/** stile sends a byte that is not UTF-8 as this code point plus its value. */
const STRAY_BYTES = 0xef00;

/** @type {Record<string, string>} */
const NAMES = { '\n': '\\n', '\r': '\\r' };

/** @param {string} character */
function spell(character) {
  const code = character.codePointAt(0) ?? 0;
  if (code < 0x80) return NAMES[character] ?? `\\x${code.toString(16).padStart(2, '0')}`;
  if (code >= STRAY_BYTES + 0x80 && code <= STRAY_BYTES + 0xff) return `\\x${(code - STRAY_BYTES).toString(16)}`;
  return `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
}

/**
 * For places that take no markup, such as a title or a notification.
 * @param {string} text
 */
export function spelled(text) {
  return text.replace(UNSEEN, (run) => `‹${Array.from(run, spell).join(' ')}›`);
}

/**
 * The text, with a badge for each stretch of unseen characters. Where the style keeps line breaks, one follows a
 * newline's badge.
 * @param {string} text
 */
export function visible(text) {
  const nodes = document.createDocumentFragment();
  let at = 0;
  for (const match of text.matchAll(UNSEEN)) {
    const badge = document.createElement('span');
    badge.className = 'unseen';
    badge.textContent = Array.from(match[0], spell).join(' ');
    nodes.append(text.slice(at, match.index), badge);
    if (match[0].includes('\n')) nodes.append('\n');
    at = match.index + match[0].length;
  }
  nodes.append(text.slice(at));
  return nodes;
}
