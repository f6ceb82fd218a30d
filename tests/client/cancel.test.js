// Cancelling a run, at each point of its life.
import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { describe, test } from 'node:test';

import { Project, SOURCE, isRunning } from './support.js';

/** Cancels the line at its first output, which is the ids of its processes, and checks that they are gone. */
async function cancelOnceStarted(project, line, options) {
  const controller = new AbortController();
  const result = await project.run(line, { signal: controller.signal, onStdout: () => controller.abort(), ...options });

  assert.match(result.stdout, /^\d+( \d+)*\n$/);
  assert.deepEqual(result.stdout.match(/\d+/g).filter(isRunning), []);
  assert.equal(result.cancelled, true);
  return result;
}

describe('cancelling', { concurrency: true }, () => {
  test('before the start runs nothing', async () => {
    const project = new Project();

    await assert.rejects(project.run('touch ran', { signal: AbortSignal.abort(new Error('why')) }), /why/);
    assert.equal(project.has('ran'), false);
  });

  test('while stile starts gives the reason, or a cancelled result', async () => {
    const controller = new AbortController();
    const running = new Project().run(['sleep', '60'], { signal: controller.signal });

    controller.abort('why');
    const ending = await running.catch((reason) => reason);

    assert.ok(ending === 'why' || (ending.cancelled && ending.status === 143), JSON.stringify(ending));
  });

  test('in mid-run ends the whole tree, so an undo can follow', async () => {
    const project = new Project();
    const line = 'echo new > src/main.c; setsid sleep 60 & echo $$ $!; wait; touch went-on';
    const { status, report } = await cancelOnceStarted(project, line);

    assert.deepEqual([status, report.outcome, project.has('went-on')], [143, 'signaled', false]);
    assert.equal((await project.undo({ run: report.run })).outcome, 'whole');
    assert.equal(project.read(SOURCE), 'original\n');
  });

  test('ends the jobs of a command that has removed its folder', async () => {
    const project = new Project();

    project.write('sub/file', '');
    const options = { cwd: project.path('sub'), project: project.cwd };

    await cancelOnceStarted(project, 'rm file; cd ..; rmdir sub; sleep 60 & echo $!; wait', options);
    assert.equal(project.has('sub'), false);
  });

  test('lets the command clean up, and allows no retry', async () => {
    const project = new Project();
    const line = 'trap "echo once >> cleaned; exit 1" TERM; sleep 60 & echo $!; wait';
    const { status, report } = await cancelOnceStarted(project, line, { retry: 'always', onQuestion: () => 'outside' });

    assert.deepEqual([status, report.where, project.read('cleaned')], [1, 'inside', 'once\n']);
  });

  test('ends a command that ignores SIGTERM, and still gives its report', async () => {
    const project = new Project();
    const { report } = await cancelOnceStarted(project, 'trap "" TERM; touch made; sleep 60 & echo $$ $!; wait');

    assert.equal(report.outcome, 'signaled');
    assert.equal((await project.undo({ run: report.run })).outcome, 'whole');
    assert.equal(project.has('made'), false);
  });

  for (const command of [['rm', '-rf', 'src'], 'rm -rf src; touch went-on']) {
    test(`withdraws the open question of ${command}, and drops its answer`, async () => {
      const project = new Project();
      const controller = new AbortController();
      let isWithdrawn;
      const result = await project.run(command, {
        signal: controller.signal,
        onQuestion(question, { signal }) {
          controller.abort();
          isWithdrawn = signal.aborted;
          return 'run';
        },
      });

      assert.deepEqual([result.cancelled, result.status, isWithdrawn], [true, 143, true]);
      assert.deepEqual([project.has(SOURCE), project.has('went-on')], [true, false]);
    });
  }

  test('after the result does nothing', async () => {
    const { signal } = new AbortController();

    assert.equal((await new Project().run(['true'], { signal })).cancelled, false);
    assert.deepEqual(getEventListeners(signal, 'abort'), []);
  });
});
