// A command's output: as it comes, when nobody reads it, and when a background job holds it open.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { promisify } from 'node:util';

import { Project, isRunning } from './support.js';

test('output comes while the command runs, in whole characters', async () => {
  const project = new Project();
  const openGate = project.gate();
  const pieces = [];
  const onStdout = (text) => pieces.push(text) === 1 && openGate();
  const result = await project.run(String.raw`printf 'a\342\202'; read < gate; printf '\254\342'`, { onStdout });

  assert.deepEqual(pieces, ['a', '€', '\ufffd']);
  assert.equal(result.stdout, 'a€\ufffd');
});

test('of output that nobody reads, only the end is kept', async () => {
  const line = 'head -c 8000000 /dev/zero; echo end; head -c 8000000 /dev/zero >&2';
  const { stdout, stderr, truncated } = await new Project().run(line);

  assert.deepEqual([stdout.length, stderr.length, truncated], [1 << 20, 1 << 20, true]);
  assert.ok(stdout.endsWith('\0end\n'));
});

test('much output fits into a small heap', async () => {
  const script = `import { run } from 'stile-sandbox'; console.log((await run('yes | head -c 100M')).stdout.length)`;
  const words = ['--max-old-space-size=32', '--input-type=module', '-e', script];

  assert.equal((await promisify(execFile)(process.execPath, words)).stdout, `${1 << 20}\n`);
});

test('maxOutput cuts between characters, and not what the callback gets', async () => {
  let streamed = '';
  const result = await new Project().run('printf 😀😀x >&2', { maxOutput: 4, onStderr: (text) => (streamed += text) });

  assert.deepEqual([result.stderr, result.truncated, streamed], ['😀x', true, '😀😀x']);
});

test("an output callback's error is in the result", async () => {
  const error = new Error('broken');
  const throws = () => assert.fail(error);

  for (const onStdout of [throws, async () => throws()]) {
    const result = await new Project().run('echo all', { onStdout });

    assert.deepEqual([result.stdout, result.callbackError], ['all\n', error]);
  }
});

test('a background job holds back neither the result nor any output, and can go on writing', async () => {
  const project = new Project();
  const openGate = project.gate();
  let streamed = 0;

  project.gate('done');
  const line = '{ read < gate; seq 200000; echo $? > done; } & head -c 900000 /dev/zero';
  const result = await project.run(line, { onStdout: (text) => (streamed += text.length) });

  assert.equal(result.stdout.length, 900000);
  await openGate();
  assert.equal(await readFile(project.path('done'), 'utf8'), '0\n');
  assert.equal(streamed, 900000);
});

test('nor does one that never stops writing', async () => {
  const { stderr } = await new Project().run('yes & echo $! >&2');

  assert.ok(isRunning(Number(stderr)));
  process.kill(Number(stderr));
});

test('a background job does not keep Node.js from exiting', async () => {
  const script = `import { run } from 'stile-sandbox'; console.log((await run('sleep 60 & echo $!')).stdout)`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script]);

  assert.ok(isRunning(Number(stdout)));
  process.kill(Number(stdout));
});
