// Starting a command: its words, its options, its report, and the ways in which stile fails.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, readdirSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import * as client from 'stile-sandbox';

import { Project, READ_ONLY_FILE } from './support.js';

const { StileError } = client;

function openDescriptors() {
  return readdirSync('/proc/self/fd').flatMap((fd) => {
    try {
      return [{ fd, target: readlinkSync(`/proc/self/fd/${fd}`) }];
    } catch {
      return [];
    }
  });
}

test('the module exports what its types declare', () => {
  const types = readFileSync('node_modules/stile-sandbox/client/index.d.ts', 'utf8');
  const declared = [...types.matchAll(/^export (?:function|class|const) (\w+)/gm)].map((match) => match[1]);

  assert.deepEqual(Object.keys(client).sort(), declared.sort());
});

test('a line goes through the shell, with its folder, environment and input', async () => {
  const project = new Project();
  const env = { ...process.env, WORD: 'word' };
  const result = await project.run('echo $WORD; pwd >&2; cat > copy; exit 3', { env, stdin: 'input' });

  assert.deepEqual([result.status, result.stdout, result.stderr], [3, 'word\n', project.cwd + '\n']);
  assert.deepEqual([result.report.outcome, result.cancelled, result.truncated], ['exited', false, false]);
  assert.equal(project.read('copy'), 'input');
});

test('input may be bytes, absent or unread', async () => {
  const project = new Project();

  assert.equal((await project.run(['od', '-An', '-tx1'], { stdin: Uint8Array.of(0, 255) })).stdout, ' 00 ff\n');
  assert.equal((await project.run(['wc', '-c'])).stdout, '0\n');
  assert.equal((await project.run(['true'], { stdin: 'x'.repeat(4e6) })).status, 0);
});

test('words that start with a dash stay data', async () => {
  const project = new Project();
  const words = ['--help', '--', '-c', '$HOME; *', ''];

  assert.equal((await project.run(['printf', '%s|', ...words], { task: '--help' })).stdout, words.join('|') + '|');
  assert.equal((await project.run(['--outside', 'true'])).status, 127);
  await project.run('touch ./-a ./--force', { task: '--' });
  assert.equal((await project.undo({ task: '--', paths: ['--force'] })).outcome, 'whole');
  assert.deepEqual([project.has('-a'), project.has('--force')], [true, false]);
  await assert.rejects(project.undo({ run: '--force' }), TypeError);
});

test('a refused write is in the report, and options allow it', async () => {
  const project = new Project();
  const line = 'echo more >> "$RO/file" && touch "$RO/new"';
  const { report } = await project.run(line, { write: undefined, git: false });

  assert.deepEqual([report.denials[0].op, report.denials[0].path], ['write', READ_ONLY_FILE]);
  assert.equal(readFileSync(READ_ONLY_FILE, 'utf8'), 'keep\n');
  const env = { ...process.env, MY_API_TOKEN: 'secret' };
  const write = [READ_ONLY_FILE, join(process.env.RO, 'new')];
  const allowed = await project.run(line + ' && echo "[$MY_API_TOKEN]"', { env, write, hideSecrets: true });

  assert.equal(allowed.stdout, '[]\n');
  assert.equal(readFileSync(READ_ONLY_FILE, 'utf8'), 'keep\nmore\n');
});

test('a time-out, a signal and the status 125 of a command are results', async () => {
  const project = new Project();
  const results = await Promise.all([
    project.run(['sleep', '60'], { timeout: 0.05 }),
    project.run('kill -KILL $$'),
    project.run('exit 125'),
  ]);

  assert.deepEqual(
    results.map(({ status, report }) => `${status} ${report.outcome} ${report.signal}`),
    ['124 timeout undefined', '137 signaled 9', '125 exited undefined'],
  );
});

test("a bad option runs nothing, and rejects with stile's message", async () => {
  const project = new Project();
  const failure = (message) => ({ name: 'StileError', status: 125, message });

  await assert.rejects(project.run('touch ran', { net: 'some' }), failure(/^--net takes all/));
  await assert.rejects(project.run('touch ran', { hidSecrets: true }), failure(/^unknown option.*--hide-secrets$/));
  await assert.rejects(project.run('touch ran', { nett: 1, maxOutput: 0 }), failure(/^unknown option/));
  await assert.rejects(project.run([]), failure(/^there is no command/));
  for (const bad of [{ hide: null }, { hide: {} }, { '': true }, { stdin: 1 }, { maxOutput: -1 }, { report: 'file' }])
    await assert.rejects(project.run('touch ran', bad), TypeError);
  await assert.rejects(project.run(['touch', 'ran', undefined]), TypeError);
  assert.equal(project.has('ran'), false);
});

test('the program is never looked up in PATH', async () => {
  const project = new Project();
  const env = { ...process.env, PATH: `${project.cwd}:${process.env.PATH}` };
  const isMissing = (error) => error instanceof StileError && error.cause.code === 'ENOENT';

  writeFileSync(project.path('stile'), '#!/bin/sh\ntouch impostor\n', { mode: 0o755 });
  assert.equal((await project.run('echo real', { env })).stdout, 'real\n');
  await assert.rejects(project.run('true', { env, program: 'stile' }), isMissing);
  await assert.rejects(project.diff({ env, program: 'stile', task: 'any' }), isMissing);
  await assert.rejects(project.run('true', { cwd: project.path('none') }), { message: /-\w+\/none: .*ENOENT/ });
  assert.equal(project.has('impostor'), false);
  symlinkSync(join(process.cwd(), `node_modules/stile-sandbox/native/linux-${process.arch}/bin/stile`), 'other');
  assert.equal((await project.run('echo other', { program: 'other' })).stdout, 'other\n');
});

test('a detached run leads its own session', async () => {
  const line = 'ps -o sid= $$';
  const [joined, detached] = await Promise.all([false, true].map((detached) => new Project().run(line, { detached })));

  assert.equal(Number(joined.stdout), process.pid);
  assert.ok(Number(detached.stdout) > 0 && Number(detached.stdout) !== process.pid);
});

test("no run can write to the report's file", async (t) => {
  const project = new Project();
  const folder = mkdtempSync(join(process.env.T, 'tmp-'));
  const openGate = project.gate();

  process.env.TMPDIR = folder;
  t.after(() => delete process.env.TMPDIR);
  const running = project.run('read < gate; read -r line < line; eval "$line"; exit 7');
  const { fd } = openDescriptors().find(({ target }) => target.startsWith(folder));
  const line = `echo '{"status":0}' >> /proc/${process.pid}/fd/${fd} || echo refused; ls -l /proc/$$/fd/ | grep -c tmp-`;

  assert.deepEqual(readdirSync(folder), []);
  assert.equal((await project.run(line)).stdout, 'refused\n0\n');
  project.write('line', line + '\n');
  await openGate();
  const result = await running;

  assert.deepEqual([result.stdout, result.report.status], ['refused\n0\n', 7]);
  assert.deepEqual(readdirSync(folder), []);
});

test('a stile that is killed gives an error, and no report', async () => {
  const onStdout = (pid) => process.kill(Number(pid), 'SIGKILL');
  const running = new Project().run('ps -o ppid= $PPID; exec sleep 60', { onStdout });

  await assert.rejects(running, { name: 'StileError', message: 'stile was killed by SIGKILL', report: undefined });
});

test('many runs at once keep apart, and leave no descriptor open', async () => {
  const numbers = [...Array(16).keys()];
  const countOwn = () => openDescriptors().filter(({ target }) => /^socket:|deleted/.test(target)).length;
  const before = countOwn();
  const results = await Promise.all(
    numbers.map((number) =>
      new Project().run(`cat; rm -rf src; ls; exit ${number}`, {
        stdin: `${number} `,
        onQuestion: () => (number % 2 ? 'run' : 'skip'),
      }),
    ),
  );

  assert.deepEqual(
    results.map(({ stdout, report }) => [stdout, report.status]),
    numbers.map((number) => [number % 2 ? `${number} ` : `${number} src\n`, number]),
  );
  assert.ok(countOwn() <= before);
});
