// samples.js files | samples.js hosts HOST: prints what the real program gives, as lists by the name of their type.
import { Project, SOURCE } from './support.js';

const samples = { RunResult: [], Report: [], Question: [], Diff: [], UndoResult: [] };
const project = new Project();
const { task } = project;

async function run(command, options, choice) {
  const onQuestion = (question) => samples.Question.push(question) && (choice ?? question.choices[0]);

  samples.RunResult.push(await project.run(command, { task, onQuestion, ...options }));
}

async function sampleHistory() {
  for (const name of ['moved', 'deleted', 'again']) project.write(name, 'text\n');
  await run('echo new > src/main.c; chmod +x src/main.c; mv moved there; rm deleted; ln -s src link; echo 1 > again');
  await run('ln -sfn there link; head -c 9 /dev/zero > binary');
  project.write('again', 'the work of the user\n');
  for (const options of [{}, { turn: 2, stat: true }]) samples.Diff.push(await project.diff({ task, ...options }));
  for (const options of [{}, { turn: 2, dryRun: true }, { force: true }])
    samples.UndoResult.push(await project.undo({ task, ...options }));
  samples.UndoResult.push(await project.undo({ run: samples.UndoResult.at(-1).run }));
  await run(`echo unrecorded > ${SOURCE}`, { noUndo: true });
  samples.UndoResult.push(await project.undo({ task, force: true }));
}

async function sampleRuns() {
  const home = { cwd: process.env.P };

  for (let number = 0; number < 202; number++) project.write(`many/${number}`, '');
  project.write('big', 'x'.repeat(2 << 20));
  project.write('policy.json', '{"history": {"maxFileMiB": 1}}');
  await run('rm -rf src; rm -rf "$PWD"; true', { stacks: true });
  await run('rm many/*; true');
  await run(': > big', { policy: 'policy.json' });
  await run('touch "$RO/new"', { onDeny: 'ask' });
  await run('touch "$RO/new"');
  await run('git commit --allow-empty -m empty', home);
  await run('git config core.pager less', { ...home, git: true });
  await run('true', { outside: true });
  await run('true', { outside: true }, 'outside');
  await run('kill $$');
  await run('sleep 60', { timeout: 0.01 });
  await run('true', { net: 'some' }).catch(({ report }) => samples.Report.push(report));
}

if (process.argv[2] === 'hosts') {
  await run(`: <> /dev/tcp/${process.argv[3]}/80`, { net: 'ask' });
} else {
  await sampleHistory();
  await sampleRuns();
}
console.log(JSON.stringify(samples));
