// Times, sizes, paths and commands as people read them.
import { inChinese } from './reasons-zh.js';
import { language, locale, t } from './words.js';

const DAY_MS = 86400e3;

let home = '';

/** @type {Map<string, Intl.DateTimeFormat>} */
const formats = new Map();

/**
 * @param {Intl.DateTimeFormatOptions} options
 * @param {number} ms
 */
function formatted(options, ms) {
  const key = locale() + JSON.stringify(options);
  const format = formats.get(key) ?? new Intl.DateTimeFormat(locale(), options);
  formats.set(key, format);
  return format.format(ms);
}

/** @param {number} ms */
export function clockTime(ms) {
  return formatted({ hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' }, ms);
}

/** @param {number} ms */
export function day(ms) {
  const date = new Date(ms).toDateString();
  if (date === new Date().toDateString()) return t('time.today');
  if (date === new Date(Date.now() - DAY_MS).toDateString()) return t('time.yesterday');
  return formatted({ month: 'short', day: 'numeric' }, ms);
}

/** @param {number} ms */
export function moment(ms) {
  return `${day(ms)} ${clockTime(ms)}`;
}

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return t('time.ms', { count: Math.max(Math.round(ms), 1) });
  if (ms < 60e3) return t('time.seconds', { count: Math.round(ms / 100) / 10 });
  return t('time.minutes', { count: Math.floor(ms / 60e3), seconds: Math.floor(ms / 1000) % 60 });
}

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

/** @param {string} path */
export function setHome(path) {
  home = path;
}

/**
 * From the project if it lies there, else with `~` for the home folder.
 * @param {string} path
 * @param {string} [project]
 */
export function shortPath(path, project) {
  if (project && path.startsWith(`${project}/`)) return path.slice(project.length + 1);
  if (home.length > 1 && `${path}/`.startsWith(`${home}/`)) return `~${path.slice(home.length)}`;
  return path;
}

/** @param {string} folder Runs in the home folder, or above it, have no project. */
export function isProject(folder) {
  return folder !== '/' && !`${home}/`.startsWith(`${folder}/`);
}

/** @param {string} path */
export function lastName(path) {
  return path === home ? '~' : path.slice(path.lastIndexOf('/') + 1) || path;
}

/** @param {string} name of which the start tells an agent's ids apart */
export function shortTask(name) {
  return /^[0-9a-f]{8}-[0-9a-f-]{27}$/.test(name) ? name.slice(0, 8) : name;
}

/**
 * The line itself, of a command that only hands one to a shell. That may have been cut short.
 * @param {string} command
 */
export function withoutShell(command) {
  const [, rest] = /^(?:\/usr)?(?:\/bin\/)?(?:ba|da|z)?sh (?:-l )?-l?c (.*)$/s.exec(command) ?? [];
  if (rest === undefined) return command;
  if (/^[^\s']+$/.test(rest)) return rest;
  const [, quoted] = /^'((?:[^']|'\\'')*)(?:'\\?'?(?:\.\.\.)?)?$/s.exec(rest) ?? [];
  return quoted?.replaceAll("'\\''", "'") ?? command;
}

/**
 * One of stile's own sentences. It gets a capital only if it cannot start with a path or a command.
 * @param {string} text
 */
export function sentence(text) {
  const words = language() === 'zh' ? inChinese(text) : text;
  return words.replace(
    /^(?:an?|the|there|that|it|its|to|no|not|nothing|cannot|will|start|run|let|input|left) /,
    capital,
  );
}

/** @param {string} text */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
