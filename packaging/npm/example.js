import { diff, run, undo } from 'stile-sandbox';

const task = `example-${process.pid}`;
const { status, report } = await run('echo hello | tee hello.txt; rm -rf src; touch ~/outside', {
  task,
  signal: AbortSignal.timeout(60_000),
  onStdout: (text) => process.stdout.write(text),
  onQuestion(question) {
    console.log(`asked (${question.kind}): ${question.reason}`);
    return question.choices[0]; // the safe one; a real agent would ask its user
  },
});
console.log(`status: ${status}`);
for (const { op, path } of report.denials) console.log(`refused: ${op} ${path}`);

const { changes } = await diff({ task });
for (const { change, path } of changes) console.log(`${change}: ${path}`);

const { outcome } = await undo({ task });
console.log(`undo: ${outcome}`);
