// What a TypeScript program can and cannot write against the client's types. It is compiled, and never run.
import { StileError, diff, run, undo, type Choice, type Question } from 'stile-sandbox';

function choose(question: Question): Choice {
  if (question.kind === 'risk') return question.choices.includes('run') ? 'run' : 'skip';
  // @ts-expect-error: only a risk offers it
  question.choices.includes('allowlist');
  return question.choices[0];
}

export async function turn(task: string, signal: AbortSignal): Promise<string[]> {
  try {
    const { report } = await run(['make', 'test'] as const, {
      task,
      signal,
      env: process.env,
      stdin: Buffer.from('input'),
      mode: 'container',
      lend: ['/opt/tools'],
      onQuestion: async (question, { signal }) => (signal.aborted ? 'skip' : choose(question)),
    });

    if (report.limit === 'memory') return (await diff({ run: report.run })).changes.map(({ path }) => path);
    return (await undo({ task, turn: 'last' })).problems.map(({ kind }) => kind);
  } catch (error) {
    if (error instanceof StileError && error.status === 125) return [error.message];
    throw error;
  }
}

// @ts-expect-error: no such option
run('true', { hideSecret: true });
// @ts-expect-error: no such choice
run('true', { onQuestion: () => 'yes' });
// @ts-expect-error: it names no runs
undo({ force: true });
// @ts-expect-error: a run is no part of a range
diff({ task: 'a', run: 'b' });
