// `stile diff` and `stile undo`, as data.
import { callStile, optionWords } from './program.js';

/** @import * as Api from './index.js' */

const STATUS_NOT_WHOLE = 1;

/**
 * @param {'diff' | 'undo'} command
 * @param {Api.DiffOptions | Api.UndoOptions} request
 * @param {number[]} statuses
 */
function callHistory(command, { program, cwd, env, run, paths, ...options }, statuses) {
  // Given none, stile would pick the project's latest change, which may be another task's.
  if (!run && !options.task && !options.since) throw new TypeError(`${command}() needs a task, a run or since`);
  // An operand has no other way to stay data here, as all that follows `--` is paths.
  if (run?.startsWith('-')) throw new TypeError(`${JSON.stringify(run)} is not the name of a run`);
  const words = [command, ...optionWords(options), '--json'];

  if (run !== undefined) words.push(run);
  if (paths !== undefined) words.push('--', ...[paths].flat());
  return callStile({ program, cwd, env }, words, statuses);
}

/** @param {string} text */
function linesOf(text) {
  return text.split('\n').filter(Boolean);
}

/** @type {typeof Api.diff} */
export const diff = async (options) => {
  const { stdout, stderr } = await callHistory('diff', options, [0]);

  return {
    changes: linesOf(stdout).map((line) => JSON.parse(line)),
    warnings: linesOf(stderr).map((line) => line.replace(/^stile: /, '')),
  };
};

/** @type {typeof Api.undo} */
export const undo = async (options) => {
  const { stdout } = await callHistory('undo', options, [0, STATUS_NOT_WHOLE]);

  return JSON.parse(stdout);
};
