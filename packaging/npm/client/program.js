// Finds the stile program, spells its options, and calls its short commands.
import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** @import * as Api from './index.js' */

const NATIVE_PROGRAM = new URL(`../native/${process.platform}-${process.arch}/bin/stile`, import.meta.url);

/** @type {typeof Api.StileError} */
export const StileError = class StileError extends Error {
  /** @override */
  name = 'StileError';

  /**
   * @param {string} message
   * @param {{ status?: number, report?: Api.Report, cause?: unknown }} details
   */
  constructor(message, { status, report, ...options } = {}) {
    super(message, options);
    this.status = status;
    this.report = report;
  }
};

/**
 * The path is absolute, so that neither PATH nor the command's folder decides what starts.
 * @param {Api.Launch} launch
 */
export function programPath({ program }) {
  return resolve(program ?? fileURLToPath(NATIVE_PROGRAM));
}

/**
 * It names the folder too, as a missing one gives the same ENOENT as a missing program.
 * @param {Api.Launch} launch
 * @param {Error} cause
 */
export function startFailure(launch, cause) {
  return new StileError(`cannot run ${programPath(launch)} in ${launch.cwd ?? '.'}: ${cause.message}`, { cause });
}

/**
 * Turns `{ allowHost: ['a', 'b'], git: true }` into `--allow-host=a --allow-host=b --git`. A value shares its word with
 * the name, so it cannot be taken for an option.
 * @param {object} options
 */
export function optionWords(options) {
  const words = [];

  for (const [key, values] of Object.entries(options)) {
    if (!/^[a-z][a-zA-Z]*$/.test(key)) throw new TypeError(`${JSON.stringify(key)} is not the name of an option`);
    const name = '--' + key.replace(/[A-Z]/g, (letter) => '-' + letter.toLowerCase());

    for (const value of [values].flat()) {
      if (value === true) words.push(name);
      else if (typeof value === 'string' || typeof value === 'number') words.push(`${name}=${value}`);
      else if (value !== false && value !== undefined)
        throw new TypeError(`the option ${key} takes text, a number or a boolean`);
    }
  }
  return words;
}

/**
 * Runs a command of stile's to its end, and rejects unless it has one of these statuses.
 * @param {Api.Launch} launch
 * @param {string[]} words
 * @param {number[]} statuses
 * @returns {Promise<{ stdout: string, stderr: string }>}
 */
export function callStile(launch, words, statuses) {
  const options = { cwd: launch.cwd, env: launch.env, maxBuffer: Infinity };

  return new Promise((fulfil, reject) => {
    execFile(programPath(launch), words, options, (error, stdout, stderr) => {
      const status = error ? error.code : 0;

      if (error?.signal) reject(new StileError(`stile was killed by ${error.signal}`));
      else if (typeof status !== 'number') reject(startFailure(launch, /** @type {Error} */ (error)));
      else if (statuses.includes(status)) fulfil({ stdout, stderr });
      else reject(exitFailure(status, stderr));
    });
  });
}

/**
 * @param {number} status
 * @param {string} stderr
 */
export function exitFailure(status, stderr) {
  return new StileError(stderr.trim().replace(/^stile: /, '') || `stile exited with status ${status}`, { status });
}
