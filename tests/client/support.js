// What the client's tests share. tests/e2e/test_client.py runs them in a throw-away home, where the package is installed.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

import { diff, run, undo } from 'stile-sandbox';

if (!process.env.RO) throw new Error('these tests need a throw-away home: run ./dev test -k test_client');

export const SOURCE = 'src/main.c';
export const READ_ONLY_FILE = join(process.env.RO, 'file');

/** A new project with one file of the user's, and the client's functions bound to it. */
export class Project {
  cwd = mkdtempSync(join(process.env.HOME, 'project-'));
  task = this.cwd.slice(-6);

  constructor() {
    this.write(SOURCE, 'original\n');
  }

  run(command, options) {
    return run(command, { cwd: this.cwd, backend: process.env.BACKEND, ...options });
  }

  diff(options) {
    return diff({ cwd: this.cwd, ...options });
  }

  undo(options) {
    return undo({ cwd: this.cwd, ...options });
  }

  path(name) {
    return join(this.cwd, name);
  }

  write(name, text) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text);
  }

  read(name) {
    return readFileSync(this.path(name), 'utf8');
  }

  has(name) {
    return existsSync(this.path(name));
  }

  /** Makes a FIFO, at which `read < NAME` waits. Returns the function that lets it go on. */
  gate(name = 'gate') {
    execFileSync('mkfifo', [this.path(name)]);
    return () => writeFile(this.path(name), '\n');
  }
}

/** A promise with the function that resolves it. */
export function event() {
  let fire;
  const fired = new Promise((resolve) => (fire = resolve));

  return { fire, fired };
}

/** A zombie counts as gone: whoever adopted it may not have reaped it yet. */
export function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
