// The diff and the undo of a task.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Project, SOURCE } from './support.js';

async function projectWithTwoTurns() {
  const project = new Project();
  const { task } = project;

  await project.run('echo changed > src/main.c', { task, turn: 'a' });
  await project.run('touch added', { task, turn: 'b' });
  await project.run('touch unrelated', { task: `other-${task}` });
  return project;
}

test('a task is shown and undone, by turn or whole', async () => {
  const project = await projectWithTwoTurns();
  const { task } = project;
  const { changes, warnings } = await project.diff({ task });

  assert.deepEqual(changes.map(({ change, path }) => `${change} ${path}`).sort(), [
    `added ${project.path('added')}`,
    `modified ${project.path(SOURCE)}`,
  ]);
  assert.match(changes.find(({ change }) => change === 'modified').diff, /^-original\n\+changed$/m);
  assert.deepEqual(warnings, []);

  assert.equal((await project.undo({ task, dryRun: true })).changes.length, 2);
  assert.equal(project.has('added'), true);
  assert.equal((await project.undo({ task, turn: 'last' })).turn, 2);
  assert.deepEqual([project.has('added'), project.read(SOURCE)], [false, 'changed\n']);
  const undone = await project.undo({ task });

  assert.deepEqual([undone.outcome, project.read(SOURCE), project.has('unrelated')], ['whole', 'original\n', true]);
  assert.deepEqual((await project.diff({ task })).changes, []);
  assert.equal((await project.undo({ run: undone.run })).action, 'redo');
  assert.equal(project.read(SOURCE), 'changed\n');
});

test('a refused undo gives its conflicts', async () => {
  const project = await projectWithTwoTurns();

  project.write(SOURCE, 'the work of the user\n');
  const { outcome, problems } = await project.undo({ task: project.task });

  assert.deepEqual([outcome, problems[0].kind, problems[0].path], ['refused', 'changed', project.path(SOURCE)]);
  assert.deepEqual([project.has('added'), project.read(SOURCE)], [true, 'the work of the user\n']);
  assert.equal((await project.undo({ task: project.task, force: true })).outcome, 'whole');
  assert.equal(project.read(SOURCE), 'original\n');
});

test('a diff says where changes may be missing', async () => {
  const project = new Project();

  await project.run('touch added', { task: project.task, noUndo: true });
  assert.match((await project.diff({ task: project.task })).warnings[0], /^changes may be missing/);
});

test('an undo that names nothing undoes nothing', async () => {
  const project = new Project();

  await project.run('touch added', { task: project.task });
  for (const options of [{}, { task: undefined }, { task: '' }]) await assert.rejects(project.undo(options), TypeError);
  await assert.rejects(project.undo({ task: project.task, paths: [] }), { status: 125, message: /no path/ });
  await assert.rejects(project.undo({ task: 'no such' }), { status: 125, message: /^there is no task no such/ });
  assert.equal(project.has('added'), true);
});
