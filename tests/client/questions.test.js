// Questions: answered, answered badly, and no longer open.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { Project, READ_ONLY_FILE, SOURCE, event } from './support.js';

test('each question gets its own answer', async () => {
  const project = new Project();
  const asked = [];

  project.write('b\u2028€/file', '');
  const result = await project.run('rm -rf src; rm -rf b*', {
    async onQuestion({ kind, argv }) {
      asked.push([kind, argv.at(-1)].join(' '));
      return asked.length === 1 ? 'skip' : 'run';
    },
  });

  assert.deepEqual(asked, ['risk src', 'risk b\u2028€']);
  assert.deepEqual([project.has(SOURCE), project.has('b\u2028€'), 'callbackError' in result], [true, false, false]);
  assert.deepEqual(result.report.skipped[0].argv, ['rm', '-rf', 'src']);
});

test('a question that is longer than one read arrives whole', async () => {
  const command = ['echo', '€'.repeat(40_000), '€'.repeat(40_000)];
  let asked;

  await new Project().run(command, { outside: true, onQuestion: (question) => (asked = question).choices[0] });
  assert.deepEqual(asked.argv, command);
});

const BAD_CALLBACKS = {
  throws: [() => assert.fail('broken'), /broken/],
  rejects: [() => Promise.reject(new Error('broken')), /broken/],
  'returns nothing': [() => {}, /returned undefined/],
  'returns a choice of another kind': [() => 'outside', /returned "outside", and the choices are skip, run/],
};

for (const [fault, [onQuestion, message]] of Object.entries(BAD_CALLBACKS)) {
  test(`a callback that ${fault} gets the safe choice, each time`, async () => {
    const project = new Project();
    const result = await project.run('rm -rf src; rm -r src; echo went on', { onQuestion });

    assert.deepEqual([project.has(SOURCE), result.stdout, result.report.skipped.length], [true, 'went on\n', 2]);
    assert.match(result.report.skipped[0].reason, /malformed/);
    assert.match(result.callbackError.message, message);
  });
}

test('with no callback, each question gets the safe choice', async () => {
  const project = new Project();
  const removal = await project.run(['rm', '-rf', 'src']);
  const write = await project.run('echo more >> "$RO/file"', { onDeny: 'ask', retry: 'always' });

  assert.deepEqual([removal.status, removal.report.outcome, project.has(SOURCE)], [126, 'skipped', true]);
  assert.deepEqual([write.status, readFileSync(READ_ONLY_FILE, 'utf8')], [1, 'keep\n']);
  assert.deepEqual([removal.callbackError, write.callbackError], [undefined, undefined]);
});

test('with no callback, `ask` leaves questions to the queue', async () => {
  const project = new Project();
  const running = project.run(['rm', '-rf', 'src'], { ask: 'queue' });
  let pending = '';

  while (!pending) pending = execFileSync('stile', ['pending', '--json'], { encoding: 'utf8' });
  execFileSync('stile', ['answer', JSON.parse(pending).id, 'run']);
  assert.deepEqual([(await running).status, project.has(SOURCE)], [0, false]);
});

test('a question that times out is withdrawn, and its late answer is dropped', async () => {
  const project = new Project();
  const openGate = project.gate();
  const result = await project.run('rm -rf src; read < gate', {
    askTimeout: 0.05,
    async onQuestion(question, { signal }) {
      await once(signal, 'abort');
      openGate();
      return 'run';
    },
  });

  assert.match(result.report.skipped[0].reason, /no answer came in time/);
  assert.deepEqual([project.has(SOURCE), result.callbackError], [true, undefined]);
});

test('a question whose process dies is withdrawn, and does not answer the next one', async () => {
  const project = new Project();
  const second = event();

  project.write('other/file', '');
  const result = await project.run('rm -rf other; rm -rf src; true', {
    async onQuestion({ argv, pid }, { signal }) {
      if (argv.includes('src')) {
        second.fire();
        return new Promise((resolve) => setImmediate(resolve, 'run'));
      }
      process.kill(pid, 'SIGKILL');
      await second.fired;
      signal.throwIfAborted();
      return 'not withdrawn';
    },
  });

  assert.deepEqual([project.has('other/file'), project.has(SOURCE), result.callbackError], [true, false, undefined]);
});

test('a callback that never returns does not hold back the result', async () => {
  const project = new Project();
  let withdrawal;
  const result = await project.run('rm -rf src; true', {
    onQuestion({ pid }, { signal }) {
      withdrawal = signal;
      process.kill(pid, 'SIGKILL');
      return new Promise(() => {});
    },
  });

  assert.deepEqual([result.status, withdrawal.aborted, project.has(SOURCE)], [0, true, true]);
});
