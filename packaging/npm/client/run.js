// `stile run`: starts a command, and gathers its output, its answers and its report.
import { spawn } from 'node:child_process';
import { once } from 'node:events';

import { endBackgroundJobs, endCommand } from './cancel.js';
import { Output } from './output.js';
import { StileError, exitFailure, optionWords, programPath, startFailure } from './program.js';
import { answerQuestions } from './questions.js';
import { ReportFile } from './report.js';

/** @import { Socket } from 'node:net' */
/** @import * as Api from './index.js' */

const CONTROL_FD = 3;
const REPORT_FD = 4;
const DEFAULT_MAX_OUTPUT = 1 << 20;
const CLIENT_OPTIONS = 'program cwd env stdin detached signal maxOutput onStdout onStderr onQuestion'.split(' ');

/**
 * @param {Api.Command} command
 * @param {Api.RunOptions} options
 */
function runWords(command, options) {
  const report = `/dev/fd/${REPORT_FD}`;
  const given = Object.entries(options).filter(([key]) => !CLIENT_OPTIONS.includes(key));
  const controlFd = usesControl(options) && CONTROL_FD;
  const words = ['run', ...optionWords({ ...Object.fromEntries(given), report, controlFd })];

  if (typeof command === 'string') return [...words, `--command=${command}`];
  if (!Array.isArray(command) || !command.every((word) => typeof word === 'string'))
    throw new TypeError('a command is a shell line or an array of strings');
  return [...words, '--', ...command];
}

/** @param {Api.RunOptions} options */
function usesControl({ onQuestion, ask }) {
  return Boolean(onQuestion) || !ask;
}

/**
 * Throws for what would otherwise go wrong only once the command runs.
 * @param {Api.RunOptions} options
 */
function checkOptions({ stdin = '', maxOutput = 0, signal, ...rest }) {
  if ('report' in rest || 'controlFd' in rest) throw new TypeError('the client sets report and controlFd itself');
  if (typeof stdin !== 'string' && !(stdin instanceof Uint8Array)) throw new TypeError('stdin takes text or bytes');
  if (!Number.isInteger(maxOutput) || maxOutput < 0) throw new TypeError('maxOutput takes a whole number from 0');
  signal?.throwIfAborted();
}

/**
 * @param {string[]} words
 * @param {Api.RunOptions} options
 * @param {number} reportFile
 */
async function start(words, options, reportFile) {
  const { cwd, env, stdin, detached } = options;
  /** @type {('pipe' | 'ignore' | number)[]} */
  const stdio = [stdin === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'];

  stdio[CONTROL_FD] = usesControl(options) ? 'pipe' : 'ignore';
  stdio[REPORT_FD] = reportFile;
  try {
    const front = spawn(programPath(options), words, { cwd, env, stdio, detached });

    await once(front, 'spawn');
    return front;
  } catch (error) {
    throw startFailure(options, /** @type {Error} */ (error));
  }
}

/**
 * Serves stile's streams until it has exited.
 * @param {import('node:child_process').ChildProcess} front
 * @param {Api.RunOptions} options
 */
async function attend(front, options) {
  const { stdin, signal, maxOutput = DEFAULT_MAX_OUTPUT } = options;
  const control = /** @type {Socket | undefined} */ (front.stdio[CONTROL_FD] ?? undefined);
  /** @type {{ callbackError?: unknown }} */
  const failure = {};
  const onError = (/** @type {unknown} */ error) => void (failure.callbackError ??= error);
  const withdraw = control && answerQuestions(control, options, onError);
  const stdout = readOutput(front.stdout, options.onStdout);
  const stderr = readOutput(front.stderr, options.onStderr);

  /**
   * @param {import('node:stream').Readable | null} stream
   * @param {Api.RunOptions['onStdout']} callback
   */
  function readOutput(stream, callback) {
    const deliver = async (/** @type {string} */ text) => callback?.(text);

    return new Output(/** @type {Socket} */ (stream), maxOutput, (text) => deliver(text).catch(onError));
  }

  // The open question gets no answer, as even a no would let the command go on.
  function cancel() {
    endCommand(front);
    withdraw?.();
  }

  // A command need not read its input.
  front.stdin?.on('error', () => {}).end(stdin);
  signal?.addEventListener('abort', cancel);
  if (signal?.aborted) cancel();
  await new Promise((resolve) => front.on('error', onError).on('exit', resolve));
  signal?.removeEventListener('abort', cancel);
  control?.destroy();
  withdraw?.();
  const [out, err] = await Promise.all([stdout.finish(), stderr.finish()]);

  return {
    output: { stdout: out.text, stderr: err.text, truncated: out.isTruncated || err.isTruncated, ...failure },
    // Where stile gave up before it could report, this is why, however little `maxOutput` keeps.
    firstMessage: err.firstPiece,
  };
}

/** @type {typeof Api.run} */
export const run = async (command, options = {}) => {
  checkOptions(options);
  const reportFile = new ReportFile();

  try {
    const front = await start(runWords(command, options), options, reportFile.fd);
    const { output, firstMessage } = await attend(front, options);
    const report = reportFile.read();
    const cancelled = options.signal?.aborted ?? false;

    if (!report) {
      options.signal?.throwIfAborted();
      if (front.exitCode === null) throw new StileError(`stile was killed by ${front.signalCode}`);
      throw exitFailure(front.exitCode, firstMessage);
    }
    if (cancelled) await endBackgroundJobs(options, report.run);
    if (report.error !== undefined) throw new StileError(report.error, { status: front.exitCode ?? undefined, report });
    return { status: report.status, report, cancelled, ...output };
  } finally {
    reportFile.close();
  }
};
