// Ends a run that has been cancelled, with all its processes.
import { existsSync, readFileSync } from 'node:fs';

import { callStile } from './program.js';

/** @import { ChildProcess } from 'node:child_process' */

const GRACE_MS = 2000;
const LAST_RESORT_MS = 10_000;
const STATUS_NOT_STOPPED = 1;

/**
 * Killing either of a run's two stile processes ends its whole tree, but only the front can write the report.
 * @param {ChildProcess} front
 */
function endSupervisor(front) {
  try {
    const children = readFileSync(`/proc/${front.pid}/task/${front.pid}/children`, 'utf8');

    for (const pid of children.match(/\d+/g) ?? []) process.kill(Number(pid), 'SIGTERM');
  } catch {
    // The run is ending by itself, or else the last resort ends it.
  }
}

/**
 * Has stile pass SIGTERM to the command, and insists if that does not end it.
 * @param {ChildProcess} front
 */
export function endCommand(front) {
  if (!front.kill('SIGTERM')) return;
  const timers = [
    setTimeout(() => endSupervisor(front), GRACE_MS),
    setTimeout(() => front.kill('SIGKILL'), LAST_RESORT_MS),
  ];

  front.once('exit', () => timers.forEach(clearTimeout));
}

/**
 * Ends what the command has left running. Mostly there is nothing, and the status says so.
 * @param {import('./index.js').Launch} launch
 * @param {string} run
 */
export async function endBackgroundJobs(launch, run) {
  // The command may have removed its own folder.
  const cwd = existsSync(launch.cwd ?? '.') ? launch.cwd : '/';

  await callStile({ ...launch, cwd }, ['stop', run], [0, STATUS_NOT_STOPPED]);
}
